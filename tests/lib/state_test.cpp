#include <thread>

#include "lib/fixture.hpp"

TEST_F(Library, EachDeviceHasItsValueAndAStreamNamesItsDevice) {
  boot({3});
  const auto copies = in_files<int>(2);
  fake::set_device(1);
  cuconst::set(*copies[0], 1, cuconst::all_devices);
  cuconst::set(*copies[0], 2);
  cuconst::set(*copies[0], 3, stream);
  EXPECT_EQ(fake::current_device(), 1);
  EXPECT_EQ(cuconst::get(*copies[0], stream), 3);
  for (const auto& [device, wanted] : {std::pair{0, 3}, {1, 2}, {2, 1}}) {
    fake::set_device(device);
    EXPECT_TRUE(all_are(copies, wanted));
  }
}

TEST_F(Library, AllDevicesLeavesOutACardWithNoCode) {
  const auto copies = in_files<int>(1);
  files.back().module.without_code_on = 1;
  cuconst::set(*copies[0], 1, cuconst::all_devices);
  EXPECT_TRUE(all_are(copies, 1));
}

TEST_F(Library, AThreadWithNoContextWritesTheDeviceThatTheRuntimeWouldUse) {
  const auto copies = in_files<int>(2);
  fake::set_valid_device(1);
  std::thread([&] { cuconst::set(*copies[0], 4); }).join();
  EXPECT_TRUE(all_are(copies, 0));
  fake::set_device(1);
  EXPECT_TRUE(all_are(copies, 4));
}

TEST_F(Library, GreenContextsShareTheirDevicesValuesAlsoAfterTheyEnd) {
  NEEDS_CUDA("contexts");
  for (unsigned seed = 0; seed < 20; ++seed) {
    boot({2, seed < 10 ? 13000 : 12080});
    auto copies = in_files<std::array<int, 99>>(9);
    const int* seen = &on_device(*copies[8])->back();
    int wrong = 0;
    std::vector<CUcontext> greens;
    for (int value = 1; value <= 2; ++value) {
      fake::make_current(greens.emplace_back(fake::new_green_context()));
      cudaStream_t own = seed % 2 == 0 ? fake::new_stream() : cudaStreamLegacy;
      if (seed % 4 == 0) fake::set_device(0);
      {
        const auto held = cuconst::hold(*copies[0], filled<99>(value), own);
        fake::launch(own, [=, &wrong] { wrong += *seen != value ? 1 : 0; });
      }
      fake::set_device(0);
    }
    fake::finish_all(seed);
    EXPECT_EQ(wrong, 0);
    for (CUcontext each : greens) fake::destroy(each);

    EXPECT_EQ((seen_by_new_plugin<std::array<int, 99>>()), filled<99>(2));
    static_cast<void>(cuconst::hold(*copies[0], filled<99>(3)));
    fake::reset_device();
    cuconst::restore();
    EXPECT_TRUE(all_are(copies, filled<99>(3)));
    ASSERT_EQ(fake::violations(), std::vector<std::string>{});
  }
}

TEST_F(Library, RestoreBringsBackWhatOnlyTheDeviceHadAndALeakCheckFindsNothing) {
  if (CUCONST_DETAIL_IS_WINDOWS) GTEST_SKIP() << "resets are not seen";
  const auto copies = in_files<std::array<int, 99>>(9, "value", CUCONST_IN_GLOBAL);
  cuconst::set(*copies[0], filled<99>(1), stream);
  ASSERT_EQ(cudaMemcpyToSymbol(*copies[0], new_on_device(2), 4, 0, cudaMemcpyDeviceToDevice), cudaSuccess);
  on_device(*copies[0])->front() = 3;  // as a kernel would
  set_environment("NV_SANITIZER_INJECTION_PORT_BASE", "1");
  ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
  set_environment("NV_SANITIZER_INJECTION_PORT_BASE", "");
  if (!is_hip) {
    EXPECT_EQ(fake::calls("cuMemAlloc") + fake::calls("cuMemHostAlloc"),
              fake::calls("cuMemFree") + fake::calls("cuMemFreeAsync") + fake::calls("cuMemFreeHost"));
  }
  cuconst::restore();
  auto wanted = filled<99>(1);
  wanted[0] = 2;
  EXPECT_TRUE(all_are(copies, wanted));
}

TEST_F(Library, AWriteAfterTheDriverHasShutDownIsNoError) {
  int& value = *in_files<int>(2)[0];
  cuconst::set(value, 1);
  fake::shut_down();
  EXPECT_EQ(said_by([&] { cuconst::set(value, 2); }), "");
}

TEST_F(Library, AResetDropsEveryHandleAndRestoreWritesTheLastValues) {
  auto copies = in_files<std::array<int, 99>>(9);
  auto& value = *copies[0];
  for (const int device : {1, 0}) {
    fake::set_device(device);
    cudaStream_t own = fake::new_stream();
    cuconst::set(value, filled<99>(-1), scatter_if_any(own));
    const auto held = cuconst::hold(value, filled<99>(device + 1), own);
    fake::reset_device();
  }
  copies.push_back(in_files<std::array<int, 99>>(1)[0]);
  cuconst::set(value[0], 1);
  EXPECT_EQ(cuconst::get(value[0]) * 10 + cuconst::get(value[1]), is_hip ? 11 : 10);

  cuconst::restore();
  EXPECT_TRUE(all_are(copies, filled<99>(1)));
  fake::set_device(1);
  EXPECT_TRUE(all_are(copies, filled<99>(2)));
}

// HIP's reset leaves variables as they are.
TEST_F(Library, AfterAResetALatePluginAgreesWithTheOtherCopies) {
  cuconst::set(*in_files<int>(1)[0], 1);
  fake::reset_device();
  fake::set_device(0);
  EXPECT_EQ(seen_by_new_plugin<int>(), is_hip ? 1 : 0);
}

TEST_F(Library, AResetBeforeTheFirstWriteIsHarmless) {
  const auto copies = in_files<int>(2);
  fake::set_device(1);
  fake::reset_device();
  cuconst::set(*copies[0], 1);
  EXPECT_TRUE(all_are(copies, 1));
}

TEST_F(Library, AfterAnUnseenResetRestoreFailsForWhatOnlyTheDeviceHadAndDoesTheRest) {
  int& lost = *in_files<int>(1, "first")[0];
  int& kept = *in_files<int>(1, "second")[0];
  cuconst::set(kept, 1);
  ASSERT_EQ(cuconst::memcpy_to_symbol(lost, new_on_device(2), 4, 0, cudaMemcpyDefault), cudaSuccess);
  fake::reset_device();
  EXPECT_ERROR("cannot restore 'first'", cuconst::restore());
  EXPECT_EQ(*on_device(kept), 1);
  cuconst::set(lost, 3);
  cuconst::restore();
}
