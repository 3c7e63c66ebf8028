#include <optional>
#include <thread>

#include "gpu/fixture.hpp"

TEST_F(Gpu, BehindAGateAPlainWriteOvertakesAKernelButNotAHeldOne) {
  load_kernels();
  cuconst::set(scalar, 0);
  for (const bool with_hold : {false, true}) {
    cuconst::set(scalar, 1);
    std::optional<cuconst::hold_guard> held;
    if (with_hold) held = cuconst::hold(scalar, 1, stream);
    gate stalled(stream);
    modules()[0]->check(1, 0, wrong, stream);
    held.reset();
    cuconst::set(scalar, 2, other);
    modules()[1]->check(2, 0, wrong, other);
    if (!with_hold) cudaStreamSynchronize(other);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    EXPECT_TRUE(stalled.open());
    EXPECT_EQ(wrong_reads(), with_hold ? 0U : 1U);
  }
}

TEST_F(Gpu, BehindAGateAnEarlierWriteDoesNotLandInAHold) {
  load_kernels();
  cuconst::preload();
  const std::vector<unsigned char> ones(sizeof bytes, 1);
  const std::vector<unsigned char> twos(sizeof bytes, 2);
  gate stalled(stream);
  cuconst::set(scalar, 1, stream);
  cuconst::set(bytes, ones, stream);
  for (int which = 0; which < 2; ++which) {
    const auto held = which == 0 ? cuconst::hold(bytes, twos, other) : cuconst::hold(scalar, 2, other);
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_TRUE(stalled.open());
  ASSERT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ(cuconst::get(scalar), 2);
  EXPECT_EQ(cuconst::get(bytes[6000]), 2);
}

TEST_F(Gpu, EightThreadsHoldOneConstant) {
  constexpr int thread_count = 8;
  const int launches = is_brief() ? 800 : 100000;
  std::vector<std::thread> threads;
  threads.reserve(thread_count);
  for (int id = 0; id < thread_count; ++id) {
    threads.emplace_back([&, id] {
      cudaStream_t own = cudaStreamPerThread;
      if (id % 2 == 0) cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
      cuconst::batch both;
      for (int value = id; value < launches; value += thread_count) {
        const auto held = id % 3 == 0   ? cuconst::hold(scalar, value, own)
                          : id % 3 == 1 ? both.set(scalar, value).set(neighbour, value).hold(own)
                                        : both.set(neighbour, value).set(scalar, value).hold(own);
        modules()[id % modules().size()]->check(value, 1000, wrong, own);
      }
      cudaStreamSynchronize(own);
      if (id % 2 == 0) cudaStreamDestroy(own);
    });
  }
  for (std::thread& each : threads) each.join();
  EXPECT_EQ(wrong_reads(), 0U);
}

TEST_F(Gpu, WaitingWritesFromManyThreadsLeaveTheCopiesEqual) {
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int id = 0; id < 4; ++id) {
    threads.emplace_back([id] {
      const std::vector<unsigned char> value(sizeof bytes, static_cast<unsigned char>(id));
      for (int round = 0; round < 100; ++round) {
        cuconst::set(bytes, value, cuconst::where(cuconst::all_devices));
        EXPECT_LT(cuconst::get(bytes[round]), 4);
      }
    });
  }
  for (std::thread& each : threads) each.join();
}

TEST_F(Gpu, BehindAGateAThreadThatWaitsHoldsNobodyUp) {
  load_kernels();
  cuconst::preload();
  cuconst::set(neighbour, 1);
  gate stalled(stream);
  cuconst::set(neighbour, 2, stream);
  std::thread reader([&] { cuconst::get(scalar, stream); });
  std::thread restorer([] { cuconst::restore(); });
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  cuconst::set(scalar, 3, other);
  EXPECT_TRUE(stalled.open());
  reader.join();
  restorer.join();
}
