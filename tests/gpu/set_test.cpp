#include <array>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <thread>

#include "gpu/fixture.hpp"

TEST_F(Gpu, InitialValuesAreInEveryFile) {
  in_every_file([](const sight& seen) {
    EXPECT_EQ(seen.defaults.steps, 7);
    EXPECT_EQ(seen.primes[2], 5);
  });
  EXPECT_EQ(cuconst::get(defaults).rate, 0.5F);
  EXPECT_EQ(cuconst::get(primes), (std::array<double, 3>{2, 3, 5}));
}

TEST_F(Gpu, EveryKindOfVariableReachesEveryFile) {
  const int pointee = 41;
  ASSERT_CUDA(cudaMemcpy(wrong, &pointee, sizeof pointee, cudaMemcpyHostToDevice));
  std::vector<int> counting(table_size);
  std::iota(counting.begin(), counting.end(), 5);

  cuconst::set(scalar, 3);
  cuconst::set(older, 4);
  cuconst::set(params, {64, 32, 16});
  cuconst::set(params.nz, 48);
  cuconst::set(taps, {9, 9, 9, 9});
  cuconst::set(cuconst::ref(taps), std::vector<float>{1, 2});
  cuconst::set(grid[1][2], {1, 2, 3, 4});
  cuconst::set(pointer, reinterpret_cast<const int*>(wrong));
  cuconst::set(table, counting);
  cuconst::set(cuconst::find("outer::inner::v1::nested").as<long long>(), 1LL << 40);

  in_every_file([&](const sight& seen) {
    EXPECT_EQ(seen.scalar, 3);
    EXPECT_EQ(seen.older, 4);
    EXPECT_EQ(seen.params.na * seen.params.nz * seen.params.nr, 64 * 48 * 16);
    EXPECT_EQ(std::vector<float>(seen.taps, seen.taps + 4), (std::vector<float>{1, 2, 9, 9}));
    EXPECT_EQ(seen.grid[1][2][3], 4);
    EXPECT_EQ(seen.pointee, 41);
    EXPECT_TRUE(std::equal(counting.begin(), counting.end(), seen.table));
    EXPECT_EQ(seen.nested, 1LL << 40);
  });
  EXPECT_EQ(cuconst::get(grid)[1][2][0], 1);
  cuconst::set(pointer, nullptr);
}

TEST_F(Gpu, RandomWritesMatchAModelOnEveryRoute) {
  const cuconst::where routes[] = {
      {}, stream, cudaStreamLegacy, cudaStreamPerThread, scatter_if_any(stream), cuconst::all_devices};
  std::mt19937 random(1);
  std::vector<unsigned char> model(sizeof bytes);
  const cuconst::any_symbol target = cuconst::ref(bytes);
  cuconst::set(bytes, model);
  for (int step = 0; step < 240; ++step) {
    const std::size_t unit = step % 5 < 3 ? 4 : 1;
    const std::size_t size = unit * (1 + random() % (random() % 2 == 0 ? 6 : sizeof bytes / unit));
    const std::size_t offset = random() % (sizeof bytes - size + 1) / unit * unit;
    for (std::size_t i = 0; i < size; ++i) model[offset + i] = static_cast<unsigned char>(random());
    target.write(&model[offset], size, offset, routes[step % 6]);
    cudaStream_t order[] = {nullptr, stream, nullptr, cudaStreamPerThread, stream, nullptr};
    const auto seen = look(*modules()[random() % modules().size()], order[step % 6]);
    ASSERT_TRUE(std::equal(model.begin(), model.end(), seen->bytes)) << "step " << step;
  }
  EXPECT_TRUE(std::equal(model.begin(), model.end(), cuconst::get(bytes).begin()));
}

TEST_F(Gpu, ScatterWritesLargeValuesAndBatches) {
  if (is_hip) {
    EXPECT_ERROR("scatter needs CUDA", cuconst::set(scalar, 8, cuconst::scatter(stream)));
    return;
  }
  const std::vector<int> sevens(table_size, 7);
  cuconst::batch().set(table, sevens).set(scalar, 8).set(taps[3], 9).commit(scatter_if_any(stream));
  in_every_file(
      [&](const sight& seen) {
        EXPECT_TRUE(std::equal(sevens.begin(), sevens.end(), seen.table));
        EXPECT_EQ(seen.scalar, 8);
        EXPECT_EQ(seen.taps[3], 9);
      },
      stream);
}

TEST_F(Gpu, ABatchWritesNeighboursAndOverlaps) {
  cuconst::batch frame;
  frame.set(scalar, 1)
      .set(params, {1, 2, 3})
      .set(neighbour, 2)
      .set(params.nz, 20)
      .set(scalar, 10)
      .commit(stream);
  in_every_file(
      [](const sight& seen) {
        EXPECT_EQ(seen.scalar + seen.neighbour, 12);
        EXPECT_EQ(seen.params.nz + seen.params.nr, 23);
      },
      stream);
}

TEST_F(Gpu, EachLaunchSeesTheWriteBeforeIt) {
  std::vector<unsigned char> filler(sizeof bytes);
  for (cudaStream_t on : {stream, cudaStreamLegacy}) {
    cuconst::batch frame;
    for (int step = 0; step < 3000; ++step) {  // enough to go round the staging memory
      frame.set(bytes, filler).set(scalar, step).commit(on);
      modules()[step % modules().size()]->check(step, 0, wrong, on);
    }
    EXPECT_EQ(wrong_reads(), 0U);
  }
}

TEST_F(Gpu, BehindAGateWritesNeitherWaitNorSeeLaterChanges) {
  load_kernels();
  cuconst::preload();
  cuconst::set(scalar, -1);
  int* pinned = nullptr;
  ASSERT_CUDA(cudaMallocHost(&pinned, sizeof(int)));
  std::vector<unsigned char> filler(sizeof bytes);
  gate stalled(stream);
  // With a call for each copy, more would fill the driver's queue.
  const int steps = is_hip ? 6 : 80;
  for (int step = 0; step < steps; ++step) {
    *pinned = step;
    cuconst::set(scalar, *pinned, step % 2 == 0 ? cuconst::where(stream) : scatter_if_any(stream));
    cuconst::set(bytes, filler, stream);
    cuconst::batch scattered;
    for (std::size_t i = 0; i < 16; ++i) scattered.set(table[i * 10], step);
    scattered.commit(stream);
    modules()[step % modules().size()]->check(step, 0, wrong, stream);
  }
  EXPECT_EQ(cuconst::get(scalar), -1);
  EXPECT_TRUE(stalled.open());
  EXPECT_EQ(wrong_reads(), 0U);
  in_every_file([=](const sight& seen) { EXPECT_EQ(seen.table[0] + seen.table[150], 2 * (steps - 1)); });
  cudaFreeHost(pinned);
}

TEST_F(Gpu, MemcpyFamilyFollowsCuda) {
  const float values[] = {1, 2, 3, 4};
  float* on_device = nullptr;
  float* pinned = nullptr;
  ASSERT_CUDA(cudaMalloc(&on_device, sizeof values));
  ASSERT_CUDA(cudaMallocHost(&pinned, sizeof values));
  ASSERT_CUDA(cuconst::memcpy_to_symbol(taps, values, sizeof values));
  ASSERT_CUDA(cuconst::memcpy_from_symbol(on_device, taps, 8, 8, cudaMemcpyDeviceToDevice));
  ASSERT_CUDA(cuconst::memcpy_to_symbol(taps, on_device, 4, 0, cudaMemcpyDeviceToDevice));
  ASSERT_CUDA(cuconst::memcpy_to_symbol_async(taps, on_device + 1, 4, 4, cudaMemcpyDefault, stream));
  ASSERT_CUDA(cuconst::memcpy_from_symbol_async(pinned, taps, 4, 4, cudaMemcpyDeviceToHost, stream));
  ASSERT_CUDA(cuconst::memcpy_to_symbol_async(taps, pinned, 4, 8, cudaMemcpyHostToDevice, stream));
  in_every_file(
      [](const sight& seen) {
        EXPECT_EQ(std::vector<float>(seen.taps, seen.taps + 4), (std::vector<float>{3, 4, 4, 4}));
      },
      stream);

  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, values, 16, 4), cudaErrorInvalidValue);
  EXPECT_EQ(cuconst::memcpy_to_symbol(values, values, 4), cudaErrorInvalidSymbol);
  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, values, 4, 0, cudaMemcpyDeviceToHost),
            cudaErrorInvalidMemcpyDirection);
  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, values, 4, 0, cudaMemcpyDeviceToDevice), cudaErrorInvalidValue);
  cudaFree(on_device);
  cudaFreeHost(pinned);
}

TEST_F(Gpu, GetReportsCopiesThatDisagreeAndCudasReadGetsTheChangedOne) {
  cuconst::set(hits, 1);
  modules().back()->count_hits(2, stream);
  EXPECT_ERROR("disagree", cuconst::get(hits, stream));
  int read = 0;
  ASSERT_CUDA(cudaMemcpyFromSymbol(&read, hits, sizeof read));
  EXPECT_EQ(read, 3);
  cuconst::set(hits, 4);
  EXPECT_EQ(cuconst::get(hits), 4);
}

TEST_F(Gpu, ProvokedErrorOfTheProgramIsKept) {
  if (CUCONST_DETAIL_IS_AMD) GTEST_SKIP() << "before HIP 7, any call clears it";
  ASSERT_EQ(cudaSetDevice(1000), cudaErrorInvalidDevice);
  cuconst::set(scalar, 1);
  EXPECT_NE(cudaGetLastError(), cudaSuccess);
}

TEST_F(Gpu, ReduceAddsWhatEachFilesKernelsCounted) {
  cuconst::set(hits, 0);
  for (const module* file : modules()) file->count_hits(32, stream);
  EXPECT_EQ(cuconst::reduce(hits, std::plus<>(), stream), 32 * static_cast<int>(modules().size()));
}

TEST_F(Gpu, AWaitingCopyReadsItsSourceWhenTheStreamGetsThere) {
  cuconst::set(scalar, 0);
  static int source = 0;
  int wanted = 0;
  for (const module* file : modules()) {  // in both meanings of stream 0
    const auto late_increment = [](cudaStream_t, cudaError_t, void*) {
      std::this_thread::sleep_for(std::chrono::milliseconds(30)), ++source;
    };
    source = wanted++;
    ASSERT_CUDA(cudaStreamAddCallback(cudaStreamLegacy, late_increment, nullptr, 0));
    ASSERT_CUDA(file->upload(&source));
    expect_scalar(wanted);
  }
}

TEST_F(Gpu, ADevicePointerIsNotTakenForAValue) {
  if (CUCONST_DETAIL_IS_AMD) GTEST_SKIP() << "the host can often read the memory of AMD's cards";
  EXPECT_ERROR("the host cannot read", cuconst::set(table, reinterpret_cast<int*>(wrong), 1));
}

TEST_F(Gpu, AWaitingCopyHasReadManagedMemoryWhenItReturns) {
  int* managed = nullptr;
  ASSERT_CUDA(cudaMallocManaged(&managed, sizeof *managed));
  cuconst::set(scalar, 0);
  *managed = 1;
  modules()[0]->check(0, 20000000, wrong, cudaStreamLegacy);
  ASSERT_CUDA(modules()[0]->upload(managed));
  *managed = 2;
  expect_scalar(1);
  cudaFree(managed);
}
