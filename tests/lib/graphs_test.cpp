// Graphs that are made and launched through the wrappers.
#include "lib/fixture.hpp"

#if !CUCONST_DETAIL_IS_AMD && !CUCONST_DETAIL_IS_WINDOWS

constexpr cudaMemcpyKind upload = cudaMemcpyHostToDevice;

class Graphs : public Library {
 protected:
  void SetUp() override {
    Library::SetUp();
    source = new_on_device(1, CU_MEMORYTYPE_HOST);
    ASSERT_EQ(cudaGraphCreate(&graph, 0), cudaSuccess);
  }

  cudaGraph_t captured(const std::function<void()>& work) {
    cudaGraph_t made = nullptr;
    EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    work();
    EXPECT_EQ(cudaStreamEndCapture(stream, &made), cudaSuccess);
    return made;
  }

  static cudaGraphExec_t instantiated(cudaGraph_t from) {
    cudaGraphExec_t made = nullptr;
    EXPECT_EQ(cudaGraphInstantiateWithFlags(&made, from, 0), cudaSuccess);
    return made;
  }

  void run(cudaGraphExec_t runnable, int value) {
    *source = value;
    ASSERT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
    fake::finish_all();
  }

  cudaGraphNode_t add_upload(const void* symbol, const cudaGraphNode_t* after = nullptr) {
    cudaGraphNode_t node = nullptr;
    EXPECT_EQ(cudaGraphAddMemcpyNodeToSymbol(&node, graph, after, after != nullptr ? 1 : 0, symbol, source, 4,
                                             0, upload),
              cudaSuccess);
    return node;
  }

  // A node that calls `kernel`.
  cudaGraphNode_t add_kernel(const std::function<void()>& kernel) {
    cudaGraphNode_t node = nullptr;
    EXPECT_EQ(
        cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, captured([&] { fake::launch(stream, kernel); })),
        cudaSuccess);
    return node;
  }

  cudaError_t connect(cudaGraphNode_t from, cudaGraphNode_t to) {
#if CUDART_VERSION >= 13000
    return cudaGraphAddDependencies(graph, &from, &to, nullptr, 1);
#else
    return cudaGraphAddDependencies(graph, &from, &to, 1);
#endif
  }

  static cudaError_t update(cudaGraphExec_t runnable, cudaGraph_t from) {
#if CUDART_VERSION >= 12000
    cudaGraphExecUpdateResultInfo result{};
    return cudaGraphExecUpdate(runnable, from, &result);
#else
    cudaGraphNode_t odd = nullptr;
    cudaGraphExecUpdateResult result{};
    return cudaGraphExecUpdate(runnable, from, &odd, &result);
#endif
  }

  int* source = nullptr;
  cudaGraph_t graph = nullptr;
};

TEST_F(Graphs, HandMadeCopiesAndMemsetsReachEveryCopyInTheirOrder) {
  const auto copies = in_files<std::array<int, 2>>(4);
  cuconst::set(*copies[0], {9, 9});
  cudaMemsetParams zeros{nullptr, 0, 0, 1, 8, 1};
  ASSERT_EQ(cudaGetSymbolAddress(&zeros.dst, *copies[2]), cudaSuccess);
  cudaGraphNode_t first = nullptr;
  ASSERT_EQ(cudaGraphAddMemsetNode(&first, graph, nullptr, 0, &zeros), cudaSuccess);
  add_upload(copies[1], &first);
  run(instantiated(graph), 5);
  EXPECT_TRUE(all_are(copies, {5, 0}));
}

TEST_F(Graphs, EdgesThatAreAddedLaterHoldForEveryCopy) {
  const auto copies = in_files<int>(3);
  std::vector<int> seen;
  const auto look = [&] {
    for (const int* each : copies) seen.push_back(*on_device(*each));
  };
  cudaGraphNode_t before = add_kernel(look);
  cudaGraphNode_t write = add_upload(copies[0]);
  cudaGraphNode_t after = add_kernel(look);
  ASSERT_EQ(connect(before, write), cudaSuccess);
  ASSERT_EQ(connect(write, after), cudaSuccess);
  run(instantiated(graph), 5);
  EXPECT_EQ(seen, (std::vector{0, 0, 0, 5, 5, 5}));
}

TEST_F(Graphs, AChangedNodeWritesEveryCopyOfItsNewTargetAndNoneOfItsOld) {
  const auto first = in_files<int>(3, "first");
  const auto second = in_files<int>(3, "second");
  const auto more = in_files<int>(5, "more");
  int* const plain = new_on_device(0);
  cudaGraphNode_t node = add_upload(first[0]);
  cudaGraphExec_t runnable = instantiated(graph);
  run(runnable, 1);

  ASSERT_EQ(cudaGraphExecMemcpyNodeSetParamsToSymbol(runnable, node, second[2], source, 4, 0, upload),
            cudaSuccess);
  run(runnable, 2);
  ASSERT_EQ(cudaGraphExecMemcpyNodeSetParams1D(runnable, node, plain, source, 4, upload), cudaSuccess);
  run(runnable, 3);
  const std::string said = said_by([&] {
    EXPECT_EQ(cudaGraphExecMemcpyNodeSetParamsToSymbol(runnable, node, more[0], source, 4, 0, upload),
              cudaErrorNotSupported);
  });
  EXPECT_TRUE(is_one_line_with(said, "make the graph again"));

  ASSERT_EQ(cudaGraphMemcpyNodeSetParamsToSymbol(node, more[4], source, 4, 0, upload), cudaSuccess);
  run(instantiated(graph), 4);
  EXPECT_TRUE(all_are(first, 1) && all_are(second, 2) && all_are(more, 4));
  EXPECT_EQ(*plain, 3);
}

TEST_F(Graphs, ACapturedCopyCanBeChangedThroughAnyOfItsNodes) {
  const auto copies = in_files<int>(3);
  int pageable = 1;
  const int another = 2;
  graph = captured(
      [&] { ASSERT_EQ(cudaMemcpyToSymbolAsync(*copies[0], &pageable, 4, 0, upload, stream), cudaSuccess); });
  cudaGraphNode_t nodes[3] = {};
  std::size_t count = 3;
  ASSERT_EQ(cudaGraphGetNodes(graph, nodes, &count), cudaSuccess);
  for (cudaGraphNode_t each : nodes) {
    cudaGraphExec_t runnable = instantiated(graph);
    run(runnable, 0);
    EXPECT_TRUE(all_are(copies, 1));
    ASSERT_EQ(cudaGraphExecMemcpyNodeSetParamsToSymbol(runnable, each, copies[0], &another, 4, 0, upload),
              cudaSuccess);
    run(runnable, 0);
    EXPECT_TRUE(all_are(copies, 2));
  }
}

TEST_F(Graphs, ADisabledOrDestroyedNodeWritesNoCopy) {
  const auto copies = in_files<int>(3);
  cudaGraphNode_t node = add_upload(copies[0]);
  cudaGraphExec_t runnable = instantiated(graph);
  for (const unsigned is_enabled : {0, 1}) {
    ASSERT_EQ(cudaGraphNodeSetEnabled(runnable, node, is_enabled), cudaSuccess);
    run(runnable, 1);
    EXPECT_TRUE(all_are(copies, static_cast<int>(is_enabled)));
  }
  ASSERT_EQ(cudaGraphDestroyNode(node), cudaSuccess);
  run(instantiated(graph), 2);
  EXPECT_TRUE(all_are(copies, 1));
}

TEST_F(Graphs, AGraphFollowsPluginsThatComeAndGo) {
  const auto copies = in_files<int>(2);
  in_plugin<int>();
  const std::function<void()> ways[] = {
      [&] { cudaMemcpyToSymbolAsync(*copies[0], source, 4, 0, upload, stream); },
      [&] { cuconst::set(*copies[0], 7, stream); }};
  for (const auto& way : ways) {
    graph = captured(way);
    cudaGraphExec_t early = instantiated(graph);
    files.pop_back();
    cudaGraphExec_t late = instantiated(graph);
    ASSERT_EQ(cudaGraphDestroy(graph), cudaSuccess);
    const int& guest = in_plugin<int>();
    for (cudaGraphExec_t each : {early, late}) {
      cuconst::set(*copies[0], 0);
      EXPECT_EQ(files.back().sees(guest, stream), 0);
      run(each, 7);
      EXPECT_EQ(files.back().sees(guest, stream), 7);
      EXPECT_TRUE(all_are(copies, 7));
      ASSERT_EQ(cudaGraphExecDestroy(each), cudaSuccess);
    }
  }
}

TEST_F(Graphs, ALatePluginGetsEveryVariableOfACapturedBatch) {
  file both;
  int& first = both.declare<int>("first");
  int& second = both.declare<int>("second");
  both.load();
  cudaGraphExec_t runnable =
      instantiated(captured([&] { cuconst::batch().set(first, 1).set(second, 2).commit(stream); }));
  const int& guest = in_plugin<int>("second");
  run(runnable, 0);
  cuconst::set(second, 3);
  EXPECT_EQ(files.back().sees(guest, stream), 3);
  run(runnable, 0);
  EXPECT_EQ(files.back().sees(guest, stream), 2);
}

TEST_F(Graphs, AKernelOfAPluginThatCameWhileTheGraphWasBuiltSeesTheWriteBeforeIt) {
  const auto copies = in_files<int>(2);
  for (const bool is_captured : {false, true}) {
    ASSERT_EQ(cudaGraphCreate(&graph, 0), cudaSuccess);
    cudaGraphNode_t write = nullptr;
    if (is_captured) {
      ASSERT_EQ(cudaGraphAddChildGraphNode(&write, graph, nullptr, 0,
                                           captured([&] { cuconst::set(*copies[0], 5, stream); })),
                cudaSuccess);
    } else {
      write = add_upload(copies[0]);
    }
    const int& guest = in_plugin<int>();
    cuconst::set(*copies[0], 0);
    int seen = 0;
    ASSERT_EQ(connect(write, add_kernel([&] { seen = *on_device(guest); })), cudaSuccess);
    run(instantiated(graph), 5);
    EXPECT_EQ(seen, 5);
  }
}

TEST_F(Graphs, ALaunchWaitsForAHoldThatCameAfterTheCapture) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    boot({});
    const auto copies = in_files<int>(seed % 2 == 0 ? 1 : 2);
    cudaGraphExec_t runnable = instantiated(captured([&] { cuconst::set(*copies[0], 1, stream); }));
    int seen = 0;
    {
      const auto held = cuconst::hold(*copies[0], 2, other);
      fake::launch(other, [&, copy = on_device(*copies[0])] { seen = *copy; });
    }
    ASSERT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
    fake::finish_all(seed);
    ASSERT_EQ(seen, 2);
  }
}

TEST_F(Graphs, PinnedMemoryIsFetchedByAKernelSoThatTheCopiesCanGoSideBySide) {
  const auto copies = in_files<int>(20);
  graph = captured([&] { cudaMemcpyToSymbolAsync(*copies[0], source, 4, 0, upload, stream); });
  EXPECT_EQ(fake::longest_chain(graph), 1 + 4);
  cudaGraphExec_t runnable = instantiated(graph);
  for (const int value : {1, 2}) {
    run(runnable, value);
    EXPECT_TRUE(all_are(copies, value));
  }
}

TEST_F(Graphs, AGraphReadsTheCopyThatKernelsChangedAtEachReplay) {
  const auto copies = in_files<int>(3, "value", CUCONST_IN_GLOBAL);
  cuconst::set(*copies[0], 0);
  cudaGraphNode_t node = nullptr;
  ASSERT_EQ(cudaGraphAddMemcpyNodeFromSymbol(&node, graph, nullptr, 0, source, copies[0], 4, 0,
                                             cudaMemcpyDeviceToHost),
            cudaSuccess);
  for (cudaGraph_t each : {graph, captured([&] {
                             cudaMemcpyFromSymbolAsync(source, *copies[0], 4, 0, cudaMemcpyDeviceToHost,
                                                       stream);
                           })}) {
    cudaGraphExec_t runnable = instantiated(each);
    for (const int which : {1, 2}) {
      cuconst::set(*copies[0], 0);
      *on_device(*copies[which]) = which;
      run(runnable, -1);
      EXPECT_EQ(*source, which);
    }
  }
}

TEST_F(Graphs, AReadFollowsEdgesThatAreAddedLaterAndCanBeChangedAndUpdated) {
  const auto copies = in_files<int>(2, "value", CUCONST_IN_GLOBAL);
  cuconst::set(*copies[0], 0);
  cudaGraphNode_t read = nullptr;
  ASSERT_EQ(cudaGraphAddMemcpyNodeFromSymbol(&read, graph, nullptr, 0, source, copies[0], 4, 0,
                                             cudaMemcpyDeviceToHost),
            cudaSuccess);
  ASSERT_EQ(connect(add_kernel([counter = on_device(*copies[1])] { ++*counter; }), read), cudaSuccess);
  cudaGraphExec_t runnable = instantiated(graph);
  run(runnable, -1);
  EXPECT_EQ(*source, 1);

  const auto node_count = [&] {
    std::size_t count = 0;
    return cudaGraphGetNodes(graph, nullptr, &count), count;
  };
  int* const elsewhere = new_on_device(-1, CU_MEMORYTYPE_HOST);
  ASSERT_EQ(cudaGraphMemcpyNodeSetParamsFromSymbol(read, elsewhere, copies[0], 4, 0, cudaMemcpyDeviceToHost),
            cudaSuccess);
  ASSERT_EQ(update(runnable, graph), cudaSuccess);
  run(runnable, -1);
  EXPECT_EQ(*elsewhere, 2);
  ASSERT_EQ(cudaGraphDestroyNode(read), cudaSuccess);
  EXPECT_EQ(node_count(), 1U);
}

TEST_F(Graphs, AnUpdateBringsBackTheTwinsOfANodeThatWasAimedElsewhere) {
  const auto copies = in_files<int>(2);
  cudaGraphNode_t node = add_upload(copies[0]);
  cudaGraphExec_t runnable = instantiated(graph);
  ASSERT_EQ(cudaGraphExecMemcpyNodeSetParams1D(runnable, node, new_on_device(0), source, 4, upload),
            cudaSuccess);
  run(runnable, 5);
  EXPECT_TRUE(all_are(copies, 0));
  ASSERT_EQ(update(runnable, graph), cudaSuccess);
  run(runnable, 6);
  EXPECT_TRUE(all_are(copies, 6));
}

TEST_F(Graphs, AnUpdateThatANewPluginSpoilsSaysSo) {
  const auto copies = in_files<int>(2);
  const auto write = [&] { cuconst::set(*copies[0], 1, stream); };
  cudaGraphExec_t runnable = instantiated(captured(write));
  in_plugin<int>();
  cudaGraph_t again = captured(write);
  EXPECT_TRUE(is_one_line_with(said_by([&] { EXPECT_NE(update(runnable, again), cudaSuccess); }),
                               "has come or gone"));
}

TEST_F(Graphs, ALatePluginKeepsWhatItsKernelsWriteWhileAGraphWaits) {
  const auto copies = in_files<int>(1, "value", CUCONST_IN_GLOBAL);
  add_upload(copies[0]);
  instantiated(graph);
  const int& late = in_plugin<int>("value", CUCONST_IN_GLOBAL);
  ASSERT_EQ(files.back().launch(stream, [own = on_device(late)] { *own = 42; }), 0);
  EXPECT_EQ(files.back().sees(late, stream), 42);
}

TEST_F(Graphs, AValueOfAGraphThatEndedBeforeAResetIsNotFreedAfterIt) {
  const auto copies = in_files<int>(2);
  ASSERT_EQ(cudaGraphDestroy(captured([&] { cuconst::set(*copies[0], 1, stream); })), cudaSuccess);
  ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
  fake::set_device(1);
  cuconst::set(*copies[0], 2);
  EXPECT_TRUE(all_are(copies, 2));
}

TEST_F(Graphs, RestoreBringsBackWhatAGraphWroteLast) {
  const auto copies = in_files<int>(2);
  add_upload(copies[0]);
  cudaGraphExec_t runnable = instantiated(graph);
  cuconst::set(*copies[0], 1);
  run(runnable, 2);
  ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
  cuconst::restore();
  EXPECT_TRUE(all_are(copies, 2));
}

#endif
