#include <thread>

#include "gpu/fixture.hpp"

TEST_F(Gpu, AfterAResetWritesWorkAndRestoreBringsValuesBack) {
  const std::vector<unsigned char> value(sizeof bytes, 9);
  cuconst::set(bytes, value, stream);
  cuconst::set(neighbour, 6, scatter_if_any(stream));
  static_cast<void>(cuconst::hold(scalar, 5, stream));
  for (int round = 0; round < 2; ++round) {
    release();
    ASSERT_CUDA(cudaDeviceReset());
    cuconst::set(params.na, 70 + round);  // before any other call has started the device again
    acquire();
    const int kept = CUCONST_DETAIL_IS_AMD ? cuconst::get(scalar) : 0;  // HIP may leave variables as they are
    in_every_file([&](const sight& seen) { EXPECT_EQ(seen.params.na + seen.scalar, 70 + round + kept); });
    cuconst::restore();
    cuconst::set(taps[0], round, scatter_if_any(stream));
    in_every_file(
        [&](const sight& seen) {
          EXPECT_EQ(seen.scalar + seen.neighbour + seen.bytes[6000], 20);
          EXPECT_EQ(seen.params.na + seen.taps[0], 70 + 2 * round);
        },
        stream);
  }
}

#if !CUCONST_DETAIL_IS_AMD
#include <cuda.h>

namespace {

// The test program must start with no driver, so it cannot link one.
template <class... Arguments>
CUresult driver_call(const char* name, Arguments... arguments) {
  static const plugin driver = load_plugin(CUCONST_DETAIL_IS_WINDOWS ? "nvcuda.dll" : "libcuda.so.1");
  return reinterpret_cast<CUresult (*)(Arguments...)>(address_in(driver, name))(arguments...);
}

}  // namespace

TEST_F(Gpu, TwoContextsHaveTheirOwnValues) {
  NEEDS_CUDA("contexts");
  cuconst::set(scalar, 1);
  CUcontext first = nullptr;
  CUcontext second = nullptr;
  CUcontext now = nullptr;
  cudaStream_t of_second = nullptr;
  ASSERT_EQ(driver_call("cuCtxGetCurrent", &first), CUDA_SUCCESS);
  ASSERT_EQ(driver_call("cuCtxCreate_v2", &second, 0U, 0), CUDA_SUCCESS);
  ASSERT_CUDA(cudaStreamCreate(&of_second));
  expect_scalar(0);
  cuconst::set(scalar, 2);
  cuconst::set(neighbour, 7, cuconst::all_devices);
  expect_scalar(2);

  driver_call("cuCtxSetCurrent", first);
  cuconst::set(scalar, 3, of_second);
  driver_call("cuCtxGetCurrent", &now);
  EXPECT_EQ(now, first);
  in_every_file([](const sight& seen) { EXPECT_EQ(seen.scalar * 10 + seen.neighbour, 17); });

  driver_call("cuCtxSetCurrent", second);
  in_every_file([](const sight& seen) { EXPECT_EQ(seen.scalar * 10 + seen.neighbour, 37); }, of_second);
  cudaStreamDestroy(of_second);
  driver_call("cuCtxDestroy_v2", second);
  driver_call("cuCtxSetCurrent", first);

  // Filling a new file visits every context that was written, so it must know that this one is gone.
  plugin loaded = load("static");
  expect_scalar(1);
}

#if CUDA_VERSION >= 12050
TEST_F(Gpu, GreenContextsShareTheirDevicesValuesAlsoAfterTheyEnd) {
  NEEDS_CUDA("contexts");
  CUdevResource whole{};
  CUdevResource parts[2]{};
  CUdevResource rest{};
  unsigned count = 2;
  CUgreenCtx greens[2]{};
  CUstream streams[2]{};
  ASSERT_EQ(driver_call("cuDeviceGetDevResource", 0, &whole, CU_DEV_RESOURCE_TYPE_SM), CUDA_SUCCESS);
  ASSERT_EQ(driver_call("cuDevSmResourceSplitByCount", parts, &count, &whole, &rest, 0U, 16U), CUDA_SUCCESS);
  for (int i = 0; i < 2; ++i) {
    CUdevResourceDesc described = nullptr;
    ASSERT_EQ(driver_call("cuDevResourceGenerateDesc", &described, &parts[i], 1U), CUDA_SUCCESS);
    ASSERT_EQ(driver_call("cuGreenCtxCreate", &greens[i], described, 0, CU_GREEN_CTX_DEFAULT_STREAM),
              CUDA_SUCCESS);
    ASSERT_EQ(driver_call("cuGreenCtxStreamCreate", &streams[i], greens[i], CU_STREAM_NON_BLOCKING, 0),
              CUDA_SUCCESS);
  }
  for (int round = 0; round < 10; ++round) {
    for (int i = 0; i < 2; ++i) {
      const auto held = cuconst::hold(scalar, i + 1, streams[i]);
      modules()[i]->check(i + 1, i == 0 ? 2000000 : 0, wrong, streams[i]);
    }
  }
  cuconst::set(bytes, std::vector<unsigned char>(sizeof bytes, 4), streams[0]);
  for (CUstream each : streams) ASSERT_CUDA(cudaStreamSynchronize(each));
  EXPECT_EQ(wrong_reads(), 0U);

  CUcontext as_context = nullptr;
  ASSERT_EQ(driver_call("cuCtxFromGreenCtx", &as_context, greens[1]), CUDA_SUCCESS);
  ASSERT_EQ(driver_call("cuCtxPushCurrent_v2", as_context), CUDA_SUCCESS);
  cuconst::set(scalar, 3);
  driver_call("cuCtxPopCurrent_v2", &as_context);
  for (int i = 0; i < 2; ++i) {
    ASSERT_CUDA(cudaStreamDestroy(streams[i]));
    ASSERT_EQ(driver_call("cuGreenCtxDestroy", greens[i]), CUDA_SUCCESS);
  }

  plugin loaded = load("static");
  expect_scalar(3);
  release();
  ASSERT_CUDA(cudaDeviceReset());
  acquire();
  cuconst::restore();
  in_every_file([](const sight& seen) { EXPECT_EQ(seen.scalar * 10 + seen.bytes[6000], 34); });
}
#endif
#endif

TEST_F(Gpu, AThreadThatNeverUsedCudaCanWrite) {
  std::thread([] { cuconst::set(scalar, 12); }).join();
  expect_scalar(12);
}

TEST_F(Gpu, AfterPreloadAFirstWriteDoesNotWaitBehindAGate) {
  cuconst::preload();
  gate stalled(other);
  cuconst::set(scalar, 1, stream);
  cuconst::set(bytes, std::vector<unsigned char>(sizeof bytes), stream);
  cuconst::set(table, std::vector<int>(table_size), stream);
  ASSERT_CUDA(cudaStreamSynchronize(stream));
  cuconst::set(neighbour, 1, scatter_if_any(stream));
  EXPECT_TRUE(stalled.open());
}

TEST_F(Gpu, ProvokedLackOfCodeIsSkippedOrExplained) {
  if (CUCONST_DETAIL_IS_AMD) GTEST_SKIP() << "HIP may abort a program that has such a file";
  cudaDeviceProp card{};
  ASSERT_CUDA(cudaGetDeviceProperties(&card, 0));
  if (card.major == 7) GTEST_SKIP() << "this card has code for every file";
  plugin loaded = load("no_code");
  cuconst::preload();
  cuconst::set(scalar, 4);
  expect_scalar(4);
  EXPECT_ERROR("has code for this card", cuconst::set(cuconst::find("only_without_code").as<int>(), 1));
}
