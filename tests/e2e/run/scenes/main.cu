// Scenes for the rules, for each form of launch, and for threads and contexts. With an argument, the program
// plays one scene and then crashes.
#include <atomic>
#include <thread>
#include <tuple>

#include "stage.cuh"

namespace {

void one_written(const side& left, const side& right) {
  set(left, 1);
  REQUIRE(read(left) == 1 && read(right) == 0);
}

void all_written(const side& left, const side& right) {
  for (int number = 1; number < 4; ++number) {
    set_both(left, right, number);
    REQUIRE(read(left) == number && read(right) == number);
  }
}

void always_different(const side& left, const side& right) {
  set(right, 9);
  for (int number = 1; number < 4; ++number) {
    set(left, number);
    REQUIRE(read(left) == number && read(right) == 9);
  }
}

void per_launch_buffer(const side& left, const side& right) {
  for (int number = 1; number < 4; ++number) {
    set(right, 1);
    set(left, number);
    REQUIRE(read(left) == number && read(right) == 1);
  }
}

template <class Launch>
auto stale_for(Launch launch_it) {
  return [launch_it](const side& left, const side& right) {
    set_both(left, right, 1);
    set(left, 2);
    launch_it(right);
    REQUIRE(last_read() == 1);
  };
}

void extended(const side& copy) {
  const cudaLaunchConfig_t configuration{1, 1, 0, stream};
  OK(cudaLaunchKernelExC(&configuration, copy.reader, answer_argument));
}

void cooperative(const side& copy) {
  OK(cudaLaunchCooperativeKernel(copy.reader, 1, 1, answer_argument, 0, stream));
}

void through_driver(const side& copy) {
  cudaFunction_t function = nullptr;
  OK(cudaGetFuncBySymbol(&function, copy.reader));
  OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, answer_argument, nullptr));
}

void on_other_thread(const side& copy) { std::thread(launch, copy).join(); }

void racing_threads(const side& left, const side& right) {
  std::atomic<bool> done{false};
  std::thread readers[4];
  for (std::thread& each : readers) {
    each = std::thread([&] {
      while (!done) read(right);
    });
  }
  for (int number = 1; number <= 200; ++number) set_both(left, right, number);
  done = true;
  for (std::thread& each : readers) each.join();
  REQUIRE(read(right) == 200);
}

template <class Scene>
void in_new_context(Scene scene) {
  const auto kept = std::make_tuple(stream, answer, pinned);
  CUcontext context = nullptr;
#if CUDA_VERSION >= 13000
  OK(cuCtxCreate(&context, nullptr, 0, 0));
#else
  OK(cuCtxCreate(&context, 0, 0));
#endif
  set_up();
  scene();
  OK(cuCtxDestroy(context));
  std::tie(stream, answer, pinned) = kept;
}

void two_contexts() {
  set_both(left_split_second_context, right_split_second_context, 1);
  set(left_clean_contexts, 7);
  in_new_context([] {
    PLAY(one_written, split_second_context);
    REQUIRE(read(right_clean_contexts) == 0);
    set(left_clean_contexts, 8);
  });
  set(right_clean_contexts, 7);
  REQUIRE(read(right_clean_contexts) == 7);
}

void green_context(const side& left, const side& right) {
#if CUDA_VERSION >= 12040
  CUdevResource processors{};
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  OK(cuDeviceGetDevResource(0, &processors, CU_DEV_RESOURCE_TYPE_SM));
  OK(cuDevResourceGenerateDesc(&description, &processors, 1));
  OK(cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
  OK(cuCtxFromGreenCtx(&context, green));
  OK(cuCtxPushCurrent(context));
  // A green context has no per-thread stream.
  const value one = with(1);
  OK(cudaMemcpyToSymbolAsync(right.symbol, &one, sizeof one, 0, cudaMemcpyHostToDevice, cudaStreamLegacy));
  OK(cudaStreamSynchronize(cudaStreamLegacy));
  OK(cuCtxPopCurrent(&context));
  OK(cuGreenCtxDestroy(green));
#else
  set(right, 1);
#endif
  set(left, 1);
  REQUIRE(read(right) == 1);
}

void after_reset(const side& left, const side& right) {
  set_both(left, right, 1);
  OK(cudaDeviceReset());
  set_up();
  one_written(left, right);
}

}  // namespace

int main(int count, char**) {
  set_up();
  PLAY(one_written, split_plain);
  if (count > 1) std::abort();
  PLAY(one_written, split_global);
  PLAY(all_written, clean_all_written);
  PLAY(always_different, clean_always_different);
  PLAY(per_launch_buffer, clean_per_launch_buffer);
  play_writes();
  play_graphs();
  PLAY(stale_for(extended), stale_extended_launch);
  PLAY(stale_for(cooperative), stale_cooperative_launch);
  PLAY(stale_for(through_driver), stale_driver_launch);
  PLAY(stale_for(on_other_thread), stale_other_thread);
  PLAY(racing_threads, clean_threads);
  two_contexts();
  PLAY(green_context, clean_green_context);
  PLAY(after_reset, split_after_reset);
  std::puts("all scenes played");
}
