#include <thread>

#include "library/fixture.hpp"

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

TEST_F(Library, AThreadWithNoContextWritesDeviceZero) {
  const auto copies = in_files<int>(2);
  std::thread([&] { cuconst::set(*copies[0], 4); }).join();
  EXPECT_TRUE(all_are(copies, 4));
}

TEST_F(Library, AResetDropsEveryHandleAndRestoreWritesTheLastValues) {
  auto copies = in_files<std::array<int, 99>>(9);
  auto& value = *copies[0];
  for (const int device : {1, 0}) {
    fake::set_device(device);
    cudaStream_t own = fake::new_stream();
    cuconst::set(value, filled<99>(-1), cuconst::scatter(own));
    const auto held = cuconst::hold(value, filled<99>(device + 1), own);
    fake::reset_device();
  }
  copies.push_back(in_files<std::array<int, 99>>(1)[0]);
  cuconst::set(value[0], 1);
  EXPECT_EQ(cuconst::get(value[0]) * 10 + cuconst::get(value[1]), 10);

  cuconst::restore();
  EXPECT_TRUE(all_are(copies, filled<99>(1)));
  fake::set_device(1);
  EXPECT_TRUE(all_are(copies, filled<99>(2)));
}

TEST_F(Library, AResetBeforeTheFirstWriteIsHarmless) {
  const auto copies = in_files<int>(2);
  fake::set_device(1);
  fake::reset_device();
  cuconst::set(*copies[0], 1);
  EXPECT_TRUE(all_are(copies, 1));
}
