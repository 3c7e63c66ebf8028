// Copies that come and go.
#include "lib/fixture.hpp"

TEST_F(Library, ALatePluginGetsEachDevicesValueBeforeItsFirstKernelThere) {
  auto copies = in_files<int>(1);
  cuconst::set(*copies[0], 1, stream);
  fake::set_device(1);
  cuconst::set(*copies[0], 2, cudaStreamLegacy);
  const int& late = in_plugin<int>();
  EXPECT_EQ(files.back().sees(late), 2);
  fake::set_device(0);
  EXPECT_EQ(files.back().sees(late, stream), 1);
}

TEST_F(Library, LoadingAndUnloadingMakeNoCudaCall) {
  cuconst::set(*in_files<int>(3)[0], 1);
  const int before = fake::calls("");
  static_cast<void>(said_by([&] { in_plugin<int>(); }));  // Windows has a warning
  files.clear();
  EXPECT_EQ(fake::calls(""), before);
}

TEST_F(Library, AValueFromDeviceMemoryOutlivesTheLastPlugin) {
  const int& first = in_plugin<int>();
  const auto handle = cuconst::ref(first);
  ASSERT_EQ(cuconst::memcpy_to_symbol_async(first, new_on_device(2), 4, 0, cudaMemcpyDeviceToDevice, stream),
            cudaSuccess);
  files.clear();
  EXPECT_EQ(seen_by_new_plugin<int>(), 2);
  files.clear();
  EXPECT_EQ(cuconst::get(handle), 2);
}

TEST_F(Library, ALatePluginDoesNotGetWhatAnotherFilesKernelWrote) {
  const auto copies = in_files<int>(1, "value", CUCONST_IN_GLOBAL);
  cuconst::set(*copies[0], 3);
  *on_device(*copies[0]) = 4;
  EXPECT_EQ(seen_by_new_plugin<int>("value", CUCONST_IN_GLOBAL), 3);
}

TEST_F(Library, ScatteredWritesFillALatePluginWithOneUpload) {
  auto& table = *in_files<std::array<int, 4000>>(1)[0];
  std::array<int, 4000> wanted{};
  for (std::size_t i = 0; i < wanted.size(); i += 2) cuconst::set(table[i], wanted[i] = 7, stream);
  const int uploads = fake::calls("cuMemcpyHtoDAsync");
  EXPECT_EQ((seen_by_new_plugin<std::array<int, 4000>>()), wanted);
  EXPECT_EQ(fake::calls("cuMemcpyHtoDAsync"), uploads + 1);
}

TEST_F(Library, AWriteThroughAPlaceholderIsKeptForLater) {
  file host("main.cpp", built::host_only);
  auto& value = host.declare<std::array<int, 2>>("value");
  value[1] = 9;  // its initial value
  host.load();
  cuconst::set(value[0], 4);
  EXPECT_EQ(cuconst::get(value), (std::array{4, 9}));
  EXPECT_EQ((seen_by_new_plugin<std::array<int, 2>>()[0]), 4);
}

TEST_F(Library, AnRdcModuleIsNotAskedBeforeItIsRegisteredOrAfterItsImageStops) {
  file host("main.cpp", built::host_only);
  int& value = host.declare<int>("value");
  file linked("linked.cu", built::rdc);
  int& copy = linked.declare<int>("value");
  cuconst::set(value, 6);  // from a static initialiser
  EXPECT_EQ(fake::calls("look-up"), 0);
  linked.load();
  EXPECT_EQ(linked.sees(copy), 6);

  cuconst::detail::serving_table().image_stopping(&CUCONST_DETAIL_IMAGE);
  fake::unload(linked.module);
  const int look_ups = fake::calls("look-up");
  cuconst::set(value, 7);
  EXPECT_EQ(fake::calls("look-up"), look_ups);
}

TEST_F(Library, AfterPreloadAFirstWriteLoadsNothing) {
  int& value = *in_files<int>(3)[0];
  cuconst::preload(cuconst::all_devices);
  const int loaded = fake::calls("look-up") + fake::resources();
  cuconst::set(value, 1, scatter_if_any(stream));
  cuconst::set(value, 1, cuconst::all_devices);
  EXPECT_EQ(fake::calls("look-up") + fake::resources(), loaded + (is_hip ? 1 : 0));  // a relay
}

TEST_F(Library, AFirstWriteDoesNotWaitForAKernelThatPollsTheVariable) {
  const auto copies = in_files<int>(3);
  std::optional<fake::gate> polling;
  ASSERT_EQ(files.front().launch(other, [] {}), 0);
  polling.emplace(other);
  cuconst::set(*copies[0], 1, stream);
  fake::finish(stream);
  EXPECT_TRUE(all_are(copies, 1));
}

TEST_F(Library, AWarmLaunchAsksOnlyForTheCurrentContext) {
  cuconst::set(*in_files<int>(3)[0], 1);
  ASSERT_EQ(files.back().launch(stream, [] {}), 0);
  const int before = fake::calls("");
  ASSERT_EQ(files.back().launch(stream, [] {}), 0);
  EXPECT_EQ(fake::calls(""), before + 1);
}

TEST_F(Library, ACopyThatTheDeviceLinkerCutOffIsAnError) {
  NEEDS_CUDA("such linker");
  file linked("linked.cu", built::rdc);
  auto& value = linked.declare<int[4]>("value");
  linked.module.cut_off = 4;
  linked.load();
  EXPECT_ERROR("device-link with -Xnvlink --ignore-host-info", cuconst::set(value[0], 1));
}

TEST_F(Library, LoadingAndUnloadingLeaksNothing) {
  boot({1, 13000, true, false, true});
  int& value = *in_files<int>(1)[0];
  const int guest = 0;
  const fake::module stays{{{&guest, "value", std::vector<std::byte>(4)}}};  // so that the fake does not grow
  fake::load(stays);
  const auto locate = [](const void* placeholder, void** address) -> int {
    return fake::address_of(placeholder, address);
  };
  std::size_t heap = 0;
  static_cast<void>(said_by([&] {
    for (int round = -100; round < 1000; ++round) {
      if (round == 0) heap = heap_in_use();
      const cuconst::detail::copy_announcement added(
          {&guest, 4, 4, "[Type_ = Type]", "value", "src/shared.cuh", "a.cu", locate, &CUCONST_DETAIL_IMAGE,
           7, 0},
          "[variable_ = value]");
      const cuconst::detail::copy_activation active(added);
      cuconst::set(value, round);
      ASSERT_EQ(*on_device(guest), round);
    }
  }));
  EXPECT_LT(heap_in_use(), heap + 4000);
  fake::unload(stays);
}
