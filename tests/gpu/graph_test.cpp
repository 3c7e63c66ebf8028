#include <thread>

#include "gpu/fixture.hpp"

TEST_F(Gpu, AGraphReplaysEachValueThatItCaptured) {
  // Where each test has its own process, this is also the first write.
  cudaGraphExec_t graph = capture([&] {
    for (int value = 1; value <= 4; ++value) {
      cuconst::set(scalar, value, value == 3 ? scatter_if_any(stream) : cuconst::where(stream));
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

TEST_F(Gpu, AGraphsValueOutlivesTheGraphInItsExecutable) {
  std::vector<int> value(table_size);
  for (int round = 0; round < 20; ++round) {
    value.back() = round;
    cudaGraphExec_t graph = capture([&] { cuconst::set(table, value, stream); });
    value.back() = -1;
    cudaGraphExecDestroy(capture([&] { cuconst::set(table, value, stream); }));
    ASSERT_CUDA(cudaGraphLaunch(graph, stream));
    ASSERT_CUDA(cudaGraphExecDestroy(graph));
    ASSERT_EQ(cuconst::get(table[table_size - 1], stream), round);
  }
}

TEST_F(Gpu, ManyCapturesLeakNothing) {
  NEEDS_CUDA("word of a graph's end");
  const std::vector<unsigned char> value(sizeof bytes);
  std::size_t heap = 0;
  std::size_t device = 0;
  for (int round = -100; round < (is_brief() ? 100 : 10000); ++round) {
    if (round == 0) heap = heap_in_use(), device = free_on_device();
    ASSERT_CUDA(cudaGraphDestroy(capture_graph([&] { cuconst::set(bytes, value, stream); })));
  }
  EXPECT_LT(heap_in_use(), heap + (1 << 20));
  if (has_the_card()) {
    EXPECT_GE(free_on_device() + (4 << 20), device);
  }
}

TEST_F(Gpu, BehindAGateCapturingDoesNotWait) {
  load_kernels();
  cuconst::preload();
  gate stalled(other);
  for (int round = 0; round < 50; ++round) {
    cudaGraphDestroy(capture_graph([&] {
      cuconst::set(scalar, round, stream);
      cuconst::set(table, std::vector<int>(table_size), stream);
    }));
  }
  EXPECT_TRUE(stalled.open());
}

TEST_F(Gpu, ACapturedWriteIsAcceptedInEveryKindOfGraph) {
  const auto graph_that_writes = [&](int value) {
    return capture_graph([&] { cuconst::batch().set(scalar, value).set(params.na, value).commit(stream); });
  };
  const auto expect_run = [&](cudaGraph_t graph, int wanted, unsigned long long flags = 0) {
    cudaGraphExec_t runnable = nullptr;
    ASSERT_CUDA(cudaGraphInstantiateWithFlags(&runnable, graph, flags));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    cuconst::set(scalar, -1);
    ASSERT_CUDA(cudaGraphLaunch(runnable, stream));
    expect_scalar(wanted, stream);
    cudaGraphExecDestroy(runnable);
  };
#if CUDART_VERSION >= 12000
  expect_run(graph_that_writes(1), 1, cudaGraphInstantiateFlagDeviceLaunch);
#endif

  cudaGraph_t outer = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaGraph_t inner = graph_that_writes(2);
  ASSERT_CUDA(cudaGraphClone(&outer, inner));
  cudaGraphDestroy(inner);
  expect_run(outer, 2);

  inner = graph_that_writes(3);
  ASSERT_CUDA(cudaGraphCreate(&outer, 0));
  ASSERT_CUDA(cudaGraphAddChildGraphNode(&node, outer, nullptr, 0, inner));
  cudaGraphDestroy(inner);
  expect_run(outer, 3);

  cudaGraphExec_t updated =
      capture([&] { cuconst::batch().set(scalar, 0).set(params.na, 0).commit(stream); });
  inner = graph_that_writes(4);
#if CUDART_VERSION >= 12000
  cudaGraphExecUpdateResultInfo result{};
  ASSERT_CUDA(cudaGraphExecUpdate(updated, inner, &result));
#else
  cudaGraphExecUpdateResult result{};
  ASSERT_CUDA(cudaGraphExecUpdate(updated, inner, &node, &result));
#endif
  cudaGraphDestroy(inner);
  for (int round = 0; round < 20; ++round)
    cudaGraphDestroy(graph_that_writes(-1));  // they would reuse freed memory
  ASSERT_CUDA(cudaGraphLaunch(updated, stream));
  expect_scalar(4, stream);
  cudaGraphExecDestroy(updated);

#if CUDART_VERSION >= 13000
  cudaGraphNodeParams branch{};
  branch.type = cudaGraphNodeTypeConditional;
  branch.conditional.type = cudaGraphCondTypeIf;
  branch.conditional.size = 1;
  ASSERT_CUDA(cudaGraphCreate(&outer, 0));
  ASSERT_CUDA(
      cudaGraphConditionalHandleCreate(&branch.conditional.handle, outer, 1, cudaGraphCondAssignDefault));
  ASSERT_CUDA(cudaGraphAddNode(&node, outer, nullptr, nullptr, 0, &branch));
  ASSERT_CUDA(cudaStreamBeginCaptureToGraph(stream, branch.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                            cudaStreamCaptureModeGlobal));
  cuconst::set(scalar, 5, stream);
  ASSERT_CUDA(cudaStreamEndCapture(stream, &inner));
  expect_run(outer, 5);
#endif

  inner = capture_graph([&] { static_cast<void>(cuconst::hold(scalar, 6, stream)); });
  ASSERT_CUDA(cudaGraphCreate(&outer, 0));
  ASSERT_CUDA(cudaGraphAddChildGraphNode(&node, outer, nullptr, 0, inner));
  cudaGraphDestroy(inner);
  expect_run(outer, 6);
}

TEST_F(Gpu, CudasOwnCapturedCallReadsItsSourceAtEachReplay) {
  int pageable = 0;
  int* pinned = nullptr;
  ASSERT_CUDA(cudaMallocHost(&pinned, sizeof *pinned));
  const std::function<cudaError_t(int*)> ways[] = {
      [&](int* source) { return modules()[0]->upload_async(source, stream); },
      [&](int* source) {
        return cuconst::memcpy_to_symbol_async(scalar, source, 4, 0, cudaMemcpyDefault, stream);
      },
      [&](int* source) {  // through memory of the graph's own, which has no kind during the capture
        int* own = nullptr;
        cudaMallocAsync(reinterpret_cast<void**>(&own), sizeof *own, stream);
        cudaMemcpyAsync(own, source, sizeof *own, cudaMemcpyDefault, stream);
        const cudaError_t status = modules()[1]->upload_async(own, stream);
        return cudaFreeAsync(own, stream), status;
      }};
  int value = 0;
  for (const auto& way : ways) {
    for (int* source : {&pageable, pinned}) {
      cudaGraphExec_t graph = capture([&] { EXPECT_EQ(way(source), cudaSuccess); });
      for (int replay = 0; replay < 2; ++replay) {
        *source = ++value;
        ASSERT_CUDA(cudaGraphLaunch(graph, stream));
        expect_scalar(value, stream);
      }
      cudaGraphExecDestroy(graph);
    }
  }
  cudaFreeHost(pinned);
}

TEST_F(Gpu, NoHoldOrLatePluginEndsAnotherStreamsCapture) {
  cudaStream_t blocking = nullptr;
  cudaGraph_t graph = nullptr;
  ASSERT_CUDA(cudaStreamCreate(&blocking));
  cuconst::set(scalar, 1, cudaStreamLegacy);
  ASSERT_CUDA(cudaDeviceSynchronize());
  plugin loaded = load("shared");
  cudaGraphDestroy(capture_graph([&] { cuconst::set(neighbour, 1, stream); }));
  loaded.reset();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));

  ASSERT_CUDA(cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal));
  static_cast<void>(cuconst::hold(scalar, 2, stream));
  loaded = load("rdc_shared");
  EXPECT_EQ(cuconst::get(scalar, stream), 2);
  ASSERT_CUDA(cudaStreamEndCapture(blocking, &graph));
  expect_scalar(2);
  loaded.reset();
  cudaGraphDestroy(graph);
  cudaStreamDestroy(blocking);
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
  ASSERT_CUDA(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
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
    cudaStreamWaitEvent(other, event, 0);
    held_launch(2, stream);
    std::thread([&] {  // another capture comes between
      cudaGraph_t between = nullptr;
      cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal);
      held_launch(7, cudaStreamPerThread);
      EXPECT_EQ(cudaStreamEndCapture(cudaStreamPerThread, &between), cudaSuccess);
      cudaGraphDestroy(between);
    })
        .join();
    held_launch(3, other);
    cudaEventRecord(event, other);
    cudaStreamWaitEvent(stream, event, 0);
  });
  cudaGraphExec_t only_writes = capture([&] { cuconst::set(scalar, 5, stream); });
  for (int round = 0; round < 50; ++round) {
    ASSERT_CUDA(cudaGraphLaunch(plain, stream));
    ASSERT_CUDA(cudaGraphLaunch(forked, other));
    held_launch(4, cudaStreamPerThread);
    ASSERT_CUDA(cudaGraphLaunch(only_writes, other));
    cuconst::set(scalar, 6, cudaStreamPerThread);
  }
  EXPECT_EQ(wrong_reads(), 0U);
  cudaGraphExecDestroy(plain);
  cudaGraphExecDestroy(forked);
  cudaGraphExecDestroy(only_writes);
  cudaEventDestroy(event);
}
