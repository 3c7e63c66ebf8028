#include <thread>

#include "lib/fixture.hpp"

TEST_F(Library, TheMemcpyFamilyHasCudasErrorCodes) {
  auto& taps = *in_files<float[4]>(2)[0];
  float host[5] = {1, 2, 3, 4, 5};
  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, host, 20), cudaErrorInvalidValue);
  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, host, 4, 13), cudaErrorInvalidValue);
  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, nullptr, 4), cudaErrorInvalidValue);
  EXPECT_EQ(cuconst::memcpy_to_symbol(host, host, 4), cudaErrorInvalidSymbol);
  EXPECT_EQ(cuconst::memcpy_to_symbol(host, host, 0), cudaSuccess);
  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, host, 4, 0, cudaMemcpyHostToHost),
            cudaErrorInvalidMemcpyDirection);
  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, host, 4, 0, cudaMemcpyDeviceToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cuconst::memcpy_from_symbol(host, taps, 4, 0, cudaMemcpyHostToDevice),
            cudaErrorInvalidMemcpyDirection);
  EXPECT_EQ(cuconst::memcpy_from_symbol_async(host, taps, 20), cudaErrorInvalidValue);
  EXPECT_EQ(cuconst::get(taps), (std::array<float, 4>{}));

  EXPECT_EQ(cuconst::memcpy_to_symbol(static_cast<const void*>(taps), host, 8, 4), cudaSuccess);
  EXPECT_EQ(cuconst::memcpy_from_symbol(host, taps, 16), cudaSuccess);
  EXPECT_EQ(host[2], 2);
}

TEST_F(Library, PinnedMemoryIsReadInStreamOrderByMemcpyAndAtOnceBySet) {
  for (const int count : {1, 20}) {
    boot({});
    const auto copies = in_files<std::array<int, 32>>(count);
    auto& pinned = *new (fake::new_memory(128, CU_MEMORYTYPE_HOST)) std::array<int, 32>(filled<32>(1));
    cuconst::set(*copies[0], pinned, stream);
    pinned = filled<32>(2);
    fake::finish_all();
    EXPECT_TRUE(all_are(copies, filled<32>(1)));

    fake::launch(stream, [&] { pinned = filled<32>(3); });
    ASSERT_EQ(cuconst::memcpy_to_symbol_async(*copies[0], &pinned, 128, 0, cudaMemcpyDefault, stream),
              cudaSuccess);
    fake::finish_all();
    EXPECT_TRUE(all_are(copies, filled<32>(3)));
  }
}

TEST_F(Library, AWaitingMemcpyReadsItsSourceWhenTheStreamGetsThere) {
  const auto copies = in_files<int>(3);
  int pageable = 0;
  for (const bool is_pinned : {false, true}) {
    int* source = is_pinned ? new (fake::new_memory(4, CU_MEMORYTYPE_HOST)) int(0) : &pageable;
    fake::launch(cudaStreamLegacy, [=] { *source = 1; });
    ASSERT_EQ(cuconst::memcpy_to_symbol(*copies[0], source, 4), cudaSuccess);
    EXPECT_TRUE(all_are(copies, 1));

    fake::launch(cudaStreamLegacy, [=] { *source = 2; });
    ASSERT_EQ((cuconst::memcpy_to_symbol<int, true>(*copies[0], source, 4)), cudaSuccess);  // per-thread
    fake::reset_device();
    EXPECT_EQ(said_by([] { cuconst::restore(); }), "");
    EXPECT_TRUE(all_are(copies, 2));
  }
}

TEST_F(Library, ACapturedMemcpyReadsItsSourceAtEachReplayWhateverItsKind) {
  const auto copies = in_files<int>(20);
  int pageable = 0;
  auto* const on_gpu = reinterpret_cast<int*>(fake::new_memory(4, CU_MEMORYTYPE_DEVICE));
  void* const of_graph = fake::as_graph_memory(reinterpret_cast<std::byte*>(on_gpu));
  for (const auto& [source, bytes] :
       {std::pair<void*, int*>{&pageable, &pageable}, {on_gpu, on_gpu}, {of_graph, on_gpu}}) {
    fake::begin_capture(stream);
    ASSERT_EQ(cuconst::memcpy_to_symbol_async(*copies[0], source, 4, 0, cudaMemcpyDefault, stream),
              cudaSuccess);
    CUgraph graph = fake::end_capture(stream);
    for (const int value : {1, 2}) {
      *bytes = value;
      fake::replay(graph, stream);
      fake::finish_all();
      EXPECT_TRUE(all_are(copies, value));
    }
  }
}

TEST_F(Library, AMemcpyOnAnotherDevicesStreamWritesTheCurrentDeviceAndIsOrdered) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    boot({});
    fake::set_device(1);
    const auto copies = in_files<int>(2);
    const int one = 1;
    ASSERT_EQ(cuconst::memcpy_to_symbol_async(*copies[0], &one, 4, 0, cudaMemcpyDefault, stream),
              cudaSuccess);
    static_cast<void>(cuconst::hold(*copies[0], 2, fake::new_stream()));
    fake::finish_all(seed);
    EXPECT_TRUE(all_are(copies, 2));
    fake::set_device(0);
    EXPECT_TRUE(all_are(copies, 0));
  }
}

TEST_F(Library, AStandInSaysOnceWhyItRefused) {
  const int unshared = 0;
  const std::string said = said_by([&] {
    for (int round = 0; round < 3; ++round)
      EXPECT_EQ(cuconst::memcpy_to_symbol(unshared, &round, 4), cudaErrorInvalidSymbol);
  });
  EXPECT_TRUE(is_one_line_with(said, "cuconst: the target is not a shared variable"));
}

TEST_F(Library, AWaitingCopyHasReadManagedMemoryWhenItReturns) {
  const auto copies = in_files<int>(2);
  int* const managed = new_on_device(1);
  ASSERT_EQ(cudaMemcpyToSymbol(*copies[0], managed, 4, 0, cudaMemcpyDefault), cudaSuccess);
  *managed = 2;
  fake::finish_all();
  EXPECT_TRUE(all_are(copies, 1));
}

TEST_F(Library, ACountPastTheEndOfAPinnedSourceIsRefused) {
  NEEDS_CUDA("such check");
  const auto copies = in_files<std::array<int, 99>>(9);
  const int* const pinned = new_on_device(1, CU_MEMORYTYPE_HOST);
  EXPECT_EQ(cudaMemcpyToSymbol(*copies[0], pinned, 8), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyToSymbolAsync(*copies[0], pinned, 8, 0, cudaMemcpyHostToDevice, stream),
            cudaErrorInvalidValue);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
  fake::finish_all();
  EXPECT_TRUE(all_are(copies, filled<99>(0)));
}

TEST_F(Library, ANameWithoutItsNamespaceIsAGuessThatIsTold) {
  const auto copies = in_files<int>(2, "lib::scale");
  const int values[] = {1, 2};
  EXPECT_EQ(said_by([&] { EXPECT_EQ(cudaMemcpyToSymbol("lib::scale", &values[0], 4), cudaSuccess); }), "");
  EXPECT_TRUE(all_are(copies, 1));
  EXPECT_TRUE(
      is_one_line_with(said_by([&] { EXPECT_EQ(cudaMemcpyToSymbol("scale", &values[1], 4), cudaSuccess); }),
                       "is taken for 'lib::scale'"));
  EXPECT_TRUE(all_are(copies, 2));
}

TEST_F(Library, CopiesAndMemsetsAtAnAddressReachEveryCopyUntilAResetMakesItStale) {
  const auto copies = in_files<std::array<int, 3>>(3);
  int* address = nullptr;
  ASSERT_EQ(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), *copies[1]), cudaSuccess);
  EXPECT_EQ(address, on_device(*copies[1])->data());
  const int values[] = {1, 2, 3};
  ASSERT_EQ(cudaMemcpy(address, values, 12, cudaMemcpyHostToDevice), cudaSuccess);
  ASSERT_EQ(cudaMemsetAsync(address + 1, 0, 4, stream), cudaSuccess);
  fake::finish_all();
  EXPECT_TRUE(all_are(copies, {1, 0, 3}));
  EXPECT_EQ((seen_by_new_plugin<std::array<int, 3>>()), (std::array{1, 0, 3}));

  if (is_hip) return;  // whose reset leaves variables where they are
  fake::reset_device();
  fake::set_device(0);
  const int read = 7;
  ASSERT_EQ(cudaMemcpy(address, &read, 4, cudaMemcpyDefault), cudaSuccess);  // now just memory
  EXPECT_NE(on_device(*copies[0])->front(), read);
}

TEST_F(Library, CudasReadGetsTheOneCopyThatKernelsChanged) {
  const auto copies = in_files<int>(3, "value", CUCONST_IN_GLOBAL);
  const auto store = [&](int which, int value) {
    ASSERT_EQ(files.front().launch(stream, [=, copy = on_device(*copies[which])] { *copy = value; }), 0);
  };
  int* const pinned = new_on_device(0, CU_MEMORYTYPE_HOST);
  int pageable = 0;
  for (int* result : {&pageable, pinned}) {
    store(2, 5);
    ASSERT_EQ(cudaMemcpyFromSymbolAsync(result, *copies[0], 4, 0, cudaMemcpyDeviceToHost, stream),
              cudaSuccess);
    fake::finish(stream);
    EXPECT_EQ(*result, 5);
    cuconst::set(*copies[0], 1, stream);
  }

  store(1, 6);
  store(2, 7);
  const std::string said = said_by([&] {
    EXPECT_NE(cudaMemcpyFromSymbolAsync(&pageable, *copies[0], 4, 0, cudaMemcpyDeviceToHost, stream),
              cudaSuccess);
  });
  EXPECT_TRUE(is_one_line_with(said, "kernels changed several of its copies, in file"));
  EXPECT_NE(cudaGetLastError(), cudaSuccess);
}

TEST_F(Library, AQueuedReadDoesNotWaitAndItsConflictFailsTheNextCall) {
  NEEDS_CUDA("host function that every graph takes");
  const auto copies = in_files<int>(2, "value", CUCONST_IN_GLOBAL);
  int* const pinned = new_on_device(0, CU_MEMORYTYPE_HOST);
  cuconst::set(*copies[0], 0);
  *on_device(*copies[0]) = 1;
  *on_device(*copies[1]) = 2;
  {
    const fake::gate stalled(stream);
    ASSERT_EQ(cudaMemcpyFromSymbolAsync(pinned, *copies[0], 4, 0, cudaMemcpyDeviceToHost, stream),
              cudaSuccess);
  }
  EXPECT_TRUE(is_one_line_with(said_by([&] { fake::finish(stream); }), "error: a queued read of 'value'"));
  static_cast<void>(said_by([&] { EXPECT_NE(cudaMemcpyToSymbol(*copies[0], pinned, 4), cudaSuccess); }));
  EXPECT_EQ(cudaMemcpyToSymbol(*copies[0], pinned, 4), cudaSuccess);
}

TEST_F(Library, ALargeQueuedReadDoesNotWaitEither) {
  NEEDS_CUDA("host function that every graph takes");
  using table = std::array<int, 200000>;
  const auto copies = in_files<table>(2, "value", CUCONST_IN_GLOBAL);
  ASSERT_EQ(files.front().launch(stream, [own = on_device(*copies[1])] { own->back() = 5; }), 0);
  auto* const pinned = reinterpret_cast<table*>(fake::new_memory(2 * sizeof(table), CU_MEMORYTYPE_HOST));
  {
    const fake::gate stalled(stream);
    for (table* each : {pinned, pinned + 1}) {
      ASSERT_EQ(cudaMemcpyFromSymbolAsync(each, *copies[0], sizeof(table), 0, cudaMemcpyDeviceToHost, stream),
                cudaSuccess);
    }
  }
  fake::finish(stream);
  EXPECT_EQ(pinned[0].back() + pinned[1].back(), 10);
}

TEST_F(Library, ASymbolThatIsNotSharedCanBeCopiedToTheAddressOfOneThatIs) {
  const auto copies = in_files<int>(2);
  const std::array<int, 2> plain{};
  const fake::module other_file{{{&plain, "plain", std::vector<std::byte>(sizeof plain)}}};
  fake::load(other_file);
  on_device(plain)->back() = 42;
  const void* const symbol = &plain;
  void* address = nullptr;
  ASSERT_EQ(cudaGetSymbolAddress(&address, *copies[0]), cudaSuccess);
  EXPECT_EQ(cudaMemcpyFromSymbol(address, symbol, 4, 8, cudaMemcpyDeviceToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyFromSymbol(address, symbol, 4, 4, cudaMemcpyDeviceToDevice), cudaSuccess);
  fake::unload(other_file);
  EXPECT_TRUE(all_are(copies, 42));
}

TEST_F(Library, ACopyByAddressThatRunsPastTheEndSaysWhyItIsRefused) {
  const auto copies = in_files<int>(2);
  void* address = nullptr;
  ASSERT_EQ(cudaGetSymbolAddress(&address, *copies[0]), cudaSuccess);
  EXPECT_TRUE(is_one_line_with(
      said_by([&] { EXPECT_EQ(cudaMemsetAsync(address, 0, 8, stream), cudaErrorInvalidValue); }),
      "cannot write 8 bytes at offset 0 of 'value'"));
}

TEST_F(Library, TheValueOfAManagedVariableIsNotTakenForAName) {
  const auto copies = in_files<int>(2, "c");
  cuconst::set(*copies[0], 1);
  const void* const managed = new_on_device(int{'c'});
  const int value = 2;
  static_cast<void>(cudaMemcpyToSymbol(managed, &value, 4));
  EXPECT_TRUE(all_are(copies, 1));
}

#if !CUCONST_DETAIL_IS_AMD
TEST_F(Library, AWaitingCopyOfRowsKeepsNoOtherThreadFromWriting) {
  const auto copies = in_files<std::array<int, 2>>(2);
  void* address = nullptr;
  ASSERT_EQ(cudaGetSymbolAddress(&address, *copies[0]), cudaSuccess);
  fake::gate stalled(cudaStreamLegacy);
  std::thread waiting([&] {
    const int value = 1;
    EXPECT_EQ(cudaMemcpy2D(address, 4, &value, 4, 4, 1, cudaMemcpyHostToDevice), cudaSuccess);
  });
  fake::wait_until_a_thread_waits();
  cuconst::set(copies[0]->back(), 2, stream);
  stalled.open();
  waiting.join();
  fake::finish_all();
  EXPECT_TRUE(all_are(copies, {1, 2}));
}
#endif

#if CUCONST_DETAIL_IS_AMD
TEST_F(Library, HipsCopyWithoutKernelsReachesEveryCopy) {
  const auto copies = in_files<int>(2);
  const auto without_kernels = static_cast<hipMemcpyKind>(1024);
  ASSERT_EQ(hipMemcpyToSymbol(*copies[0], new_on_device(3), 4, 0, without_kernels), hipSuccess);
  fake::finish_all();
  EXPECT_TRUE(all_are(copies, 3));
}
#endif
