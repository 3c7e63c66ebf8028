// Times several ways of doing one thing in turns, so that a change in the machine's speed hits them all.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <thread>
#include <vector>

// These are CUDA's own functions, as a program without the library calls them.
extern "C" cudaError_t __real_cudaMemcpyToSymbolAsync(const void*, const void*, size_t, size_t,
                                                      cudaMemcpyKind, cudaStream_t);
extern "C" decltype(cudaMemcpyAsync) __real_cudaMemcpyAsync;
extern "C" cudaError_t __real_cudaLaunchKernel(const void*, dim3, dim3, void**, size_t, cudaStream_t);

inline void must(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

inline double microseconds() {
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

struct runner {
  std::string name;
  std::function<void(unsigned step)> step;
};

// What comes before a runner's turn, and what is waited for before the clock stops.
struct turn_ends {
  std::function<void()> before;
  std::function<void()> wait = [] { must(cudaDeviceSynchronize()); };
};

// Prints a row for each runner: the label, its name, its microseconds for a step, and the median over the
// rounds of its time divided by the first runner's.
inline void race(const std::string& label, const std::vector<runner>& runners, int rounds, int steps,
                 const turn_ends& ends = {}) {
  static unsigned next_step = 0;
  std::vector<std::vector<double>> times(runners.size());
  for (int round = -1; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < runners.size(); ++turn) {
      const std::size_t which = round % 2 == 0 ? turn : runners.size() - 1 - turn;
      if (ends.before) ends.before();
      const double start = microseconds();
      for (int i = 0; i < steps; ++i) runners[which].step(++next_step);
      ends.wait();
      if (round >= 0) times[which].push_back((microseconds() - start) / steps);
      must(cudaDeviceSynchronize());
    }
  }
  for (std::size_t which = 0; which < runners.size(); ++which) {
    std::vector<double> ratios = times[which];
    for (std::size_t round = 0; round < ratios.size(); ++round) ratios[round] /= times[0][round];
    std::printf("%s\t%s\t%.2f\t%.4f\n", label.c_str(), runners[which].name.c_str(), median(times[which]),
                median(ratios));
  }
}

// Gives each thread a stream of its own.
inline void on_threads(int count, const std::function<void(cudaStream_t)>& work) {
  static std::vector<cudaStream_t> streams;
  while (static_cast<int>(streams.size()) < count)
    must(cudaStreamCreateWithFlags(&streams.emplace_back(), cudaStreamNonBlocking));
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(work, streams[i]);
  for (std::thread& each : threads) each.join();
}

inline cudaGraphExec_t captured(cudaStream_t stream, const std::function<void()>& work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&runnable, graph, 0));
  must(cudaGraphDestroy(graph));
  return runnable;
}

// The kernels' count of wrong values. Any ends the program with an error.
class tally {
 public:
  tally() {
    must(cudaMalloc(&count_, sizeof(unsigned)));
    must(cudaMemset(count_, 0, sizeof(unsigned)));
  }
  unsigned* counter() const { return static_cast<unsigned*>(count_); }
  int exit_status() const {
    unsigned wrong = 0;
    must(cudaMemcpy(&wrong, count_, sizeof wrong, cudaMemcpyDeviceToHost));
    if (wrong != 0) std::fprintf(stderr, "%u launches read a wrong value\n", wrong);
    return wrong != 0 ? 1 : 0;
  }

 private:
  void* count_ = nullptr;
};
