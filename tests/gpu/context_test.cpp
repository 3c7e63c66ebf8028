#include <cuda.h>
#include <dlfcn.h>

#include <thread>

#include "gpu/fixture.hpp"

namespace {

// The test program must start with no driver, so it cannot link one.
template <class... Arguments>
CUresult driver_call(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<CUresult (*)(Arguments...)>(dlsym(driver, name))(arguments...);
}

}  // namespace

TEST_F(Gpu, AfterAResetWritesWorkAndRestoreBringsValuesBack) {
  const std::vector<unsigned char> value(sizeof bytes, 9);
  cuconst::set(bytes, value, stream);
  cuconst::set(neighbour, 6, cuconst::scatter(stream));
  static_cast<void>(cuconst::hold(scalar, 5, stream));
  for (int round = 0; round < 2; ++round) {
    release();
    ASSERT_CUDA(cudaDeviceReset());
    cuconst::set(params.na, 70 + round);  // before any other call has started the device again
    acquire();
    in_every_file([&](const sight& seen) { EXPECT_EQ(seen.params.na + seen.scalar, 70 + round); });
    cuconst::restore();
    cuconst::set(taps[0], round, cuconst::scatter(stream));
    in_every_file(
        [&](const sight& seen) {
          EXPECT_EQ(seen.scalar + seen.neighbour + seen.bytes[6000], 20);
          EXPECT_EQ(seen.params.na + seen.taps[0], 70 + 2 * round);
        },
        stream);
  }
}

TEST_F(Gpu, TwoContextsHaveTheirOwnValues) {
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
  void* plugin = dlopen(PLUGIN_FOLDER "/libplugin_static.so", RTLD_NOW);
  ASSERT_NE(plugin, nullptr);
  expect_scalar(1);
  dlclose(plugin);
}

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
  cuconst::set(neighbour, 1, cuconst::scatter(stream));
  ASSERT_CUDA(cudaStreamSynchronize(stream));
  EXPECT_TRUE(stalled.open());
}

TEST_F(Gpu, ProvokedLackOfCodeIsSkippedOrExplained) {
  cudaDeviceProp card{};
  ASSERT_CUDA(cudaGetDeviceProperties(&card, 0));
  if (card.major == 7) GTEST_SKIP() << "this card has code for every file";
  void* plugin = dlopen(PLUGIN_FOLDER "/libplugin_no_code.so", RTLD_NOW);
  ASSERT_NE(plugin, nullptr) << dlerror();
  cuconst::set(scalar, 4);
  expect_scalar(4);
  EXPECT_ERROR("has code for this card", cuconst::set(cuconst::find("only_without_code").as<int>(), 1));
  dlclose(plugin);
}
