#include <malloc.h>

#include "library/fixture.hpp"

TEST_F(Library, ALateFileIsFilledBehindQueuedWritesOnEveryWrittenDevice) {
  auto copies = in_files<int>(1);
  cuconst::set(*copies[0], 1, stream);
  fake::set_device(1);
  cuconst::set(*copies[0], 2, cudaStreamLegacy);
  copies.push_back(in_files<int>(1)[0]);
  EXPECT_EQ(fake::current_device(), 1);
  EXPECT_TRUE(all_are(copies, 2));
  fake::set_device(0);
  EXPECT_TRUE(all_are(copies, 1));
}

TEST_F(Library, ALateFileIsFilledFromALiveCopyOrElseFromTheHost) {
  const auto first = in_files<int>(1);
  cuconst::set(*first[0], 1);
  auto* source = reinterpret_cast<int*>(fake::new_memory(4, CU_MEMORYTYPE_DEVICE));
  *source = 2;
  ASSERT_EQ(cuconst::memcpy_to_symbol(*first[0], source, 4, 0, cudaMemcpyDeviceToDevice), cudaSuccess);
  EXPECT_TRUE(all_are(in_files<int>(1), 2));

  const auto handle = cuconst::ref(*first[0]);
  files.clear();
  cuconst::set(handle, 3);
  EXPECT_TRUE(all_are(in_files<int>(2), 3));
}

TEST_F(Library, AWriteThroughAPlaceholderIsKeptForLater) {
  file host("main.cpp", built::host_only);
  auto& value = host.declare<int[2]>("value");
  value[1] = 9;  // its initial value
  host.load();
  cuconst::set(value[0], 4);
  EXPECT_EQ(cuconst::get(value), (std::array{4, 9}));
  EXPECT_EQ((*on_device(*in_files<int[2]>(1)[0]))[0], 4);
}

TEST_F(Library, AnRdcModuleIsAskedOnlyBetweenItsStubsConstructorAndDestructor) {
  const void* inside = reinterpret_cast<void*>(&filled<1>);
  file host("main.cpp", built::host_only);
  int& value = host.declare<int>("value");
  file linked("linked.cu", built::rdc);
  int& copy = linked.declare<int>("value");
  cuconst::set(value, 5);
  linked.load();
  EXPECT_EQ(fake::calls("look-up"), 0);
  cuconst::set(value, 6);  // from a static initialiser, before the module is registered

  fake::load(linked.module);
  cuconst::detail::image_started(inside);
  EXPECT_EQ(*on_device(copy), 6);

  cuconst::detail::image_stopping(inside);
  fake::unload(linked.module);
  const int look_ups = fake::calls("look-up");
  cuconst::set(value, 7);
  EXPECT_EQ(fake::calls("look-up"), look_ups);
}

TEST_F(Library, UnloadingMakesNoCudaCall) {
  cuconst::set(*in_files<int>(3)[0], 1);
  const int before = fake::calls("");
  files.clear();
  EXPECT_EQ(fake::calls(""), before);
}

TEST_F(Library, AfterPreloadAFirstWriteLoadsNothing) {
  int& value = *in_files<int>(3)[0];
  cuconst::preload(cuconst::all_devices);
  const int loaded = fake::calls("look-up") + fake::resources();
  cuconst::set(value, 1, cuconst::scatter(stream));
  cuconst::set(value, 1, cuconst::all_devices);
  EXPECT_EQ(fake::calls("look-up") + fake::resources(), loaded);
}

TEST_F(Library, TwoDeclarationsThatTheRdcLinkerMergedAreReported) {
  int merged = 0;
  const auto declared_in = [&](const char* header) {
    return cuconst::detail::declaration{&merged, 4,       4,     "[variable = params]", header, 1,
                                        "a.cu",  nullptr, "stub"};
  };
  testing::internal::CaptureStderr();
  const cuconst::detail::announcement first(declared_in("a.cuh")), again(declared_in("a.cuh"));
  const cuconst::detail::announcement rival(declared_in("b.cuh")), rival_again(declared_in("b.cuh"));
  const std::string said = testing::internal::GetCapturedStderr();
  EXPECT_EQ(said.find("cuconst: 'params' (a.cuh:1) and 'params' (b.cuh:1) are one variable"), 0U);
  EXPECT_EQ(said.find('\n'), said.size() - 1);
}

TEST_F(Library, LoadingAndUnloadingLeaksNothing) {
  boot({1, 13000, true, false, true});
  int& value = *in_files<int>(1)[0];
  const int guest = 0;
  const fake::module stays{{{&guest, "value", std::vector<std::byte>(4)}}};  // so that the fake does not grow
  fake::load(stays);
  const auto locate = [](const void* shadow, void** address) -> int {
    return fake::address_of(shadow, address);
  };
  std::size_t heap = 0;
  for (int round = -100; round < 1000; ++round) {
    if (round == 0) heap = mallinfo2().uordblks;
    const cuconst::detail::announcement added(
        {&guest, 4, 4, "[variable = value]", "shared.cuh", 7, "a.cu", locate, nullptr});
    const cuconst::detail::activation active(added);
    cuconst::set(value, round);
    ASSERT_EQ(*on_device(guest), round);
  }
  EXPECT_LT(mallinfo2().uordblks, heap + 4000);
  fake::unload(stays);
}
