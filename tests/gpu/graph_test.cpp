#include <malloc.h>

#include <thread>

#include "gpu/fixture.hpp"

TEST_F(Gpu, AGraphReplaysEachValueThatItCaptured) {
  // Where each test has its own process, this is also the first write.
  cudaGraphExec_t graph = capture([&] {
    for (int value = 1; value <= 4; ++value) {
      cuconst::set(scalar, value, value == 3 ? cuconst::scatter(stream) : cuconst::where(stream));
      for (const module* file : modules()) file->check(value, 0, wrong, stream);
    }
  });
  for (int replay = 0; replay < 3; ++replay) {
    cuconst::set(scalar, 100);
    ASSERT_CUDA(cudaGraphLaunch(graph, stream));
    EXPECT_EQ(wrong_reads(), 0U);
    expect_scalar(4);
  }
  cudaGraphExecDestroy(graph);
}

TEST_F(Gpu, AGraphsStorageGoesWithItsLastUser) {
  const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  std::vector<int> value(table_size);
  std::size_t before = 0;
  for (int round = 0; round < 60; ++round) {
    if (round == 10) before = heap();
    value.back() = round;
    cudaGraphExec_t graph = capture([&] { cuconst::set(table, value, stream); });
    value.back() = -1;
    ASSERT_CUDA(cudaGraphLaunch(graph, stream));
    ASSERT_CUDA(cudaGraphExecDestroy(graph));
    ASSERT_EQ(cuconst::get(table[table_size - 1], stream), round);
  }
  EXPECT_LT(heap(), before + 10 * sizeof table);
}

TEST_F(Gpu, StreamZeroIsTheCallingFilesDefaultStream) {
  const auto per_thread = std::find_if(modules().begin(), modules().end(), [](const module* file) {
    return std::string(file->name).find("per_thread") != std::string::npos;
  });
  ASSERT_NE(per_thread, modules().end());
  cuconst::set(scalar, 1);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ASSERT_CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  (*per_thread)->set_on_stream_0(2);
  ASSERT_CUDA(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  expect_scalar(1);
  ASSERT_CUDA(cudaGraphInstantiate(&runnable, graph, 0));
  ASSERT_CUDA(cudaGraphLaunch(runnable, stream));
  expect_scalar(2, stream);
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

TEST_F(Gpu, ProvokedWriteOnTheLegacyStreamLeavesACaptureWhole) {
  cudaGraph_t graph = nullptr;
  ASSERT_CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  EXPECT_ERROR("while a graph is captured", cuconst::set(scalar, 3));
  ASSERT_CUDA(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  cudaGraphDestroy(graph);
}

TEST_F(Gpu, WritesOfAnotherThreadDoNotEndACapture) {
  const std::vector<unsigned char> value(sizeof bytes, 5);
  cudaGraphExecDestroy(capture([&] {
    cuconst::set(scalar, 1, stream);
    std::thread([&] {
      for (int round = 0; round < 200; ++round) cuconst::set(bytes, value, other);
    }).join();
  }));
  EXPECT_EQ(cuconst::get(bytes[0], other), 5);
}

TEST_F(Gpu, CapturedHoldsKeepGraphsAndTheirBranchesApart) {
  const auto held_launch = [&](int value, cudaStream_t on) {
    const auto held = cuconst::hold(scalar, value, on);
    modules()[value % modules().size()]->check(value, 50000, wrong, on);
  };
  cudaEvent_t event = nullptr;
  ASSERT_CUDA(cudaEventCreate(&event));
  cudaGraphExec_t plain = capture([&] { held_launch(1, stream); });
  cudaGraphExec_t forked = capture([&] {
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(other, event);
    held_launch(2, stream);
    held_launch(3, other);
    cudaEventRecord(event, other);
    cudaStreamWaitEvent(stream, event);
  });
  for (int round = 0; round < 50; ++round) {
    ASSERT_CUDA(cudaGraphLaunch(plain, stream));
    ASSERT_CUDA(cudaGraphLaunch(forked, other));
    held_launch(4, cudaStreamPerThread);
  }
  EXPECT_EQ(wrong_reads(), 0U);
  cudaGraphExecDestroy(plain);
  cudaGraphExecDestroy(forked);
  cudaEventDestroy(event);
}
