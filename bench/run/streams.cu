// streams STEPS streams|threads ordered|equal: the loop of main.cu on 8 streams, from one thread or from 8.
// Either each step writes a new value, under a mutex and behind the last step's event, or all write the same
// bytes in no order. Prints the microseconds for a step and the peak memory in KiB.
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

#include "loop.cuh"
#include "timing.hpp"

int main(int count, char** words) {
  if (count != 4) return 2;
  constexpr int stream_count = 8;
  const int thread_count = words[2][0] == 't' ? stream_count : 1;
  const bool ordered = words[3][0] == 'o';
  const int cycles = cycles_of_a_kernel();
  cudaStream_t streams[stream_count];
  for (cudaStream_t& each : streams) cudaStreamCreateWithFlags(&each, cudaStreamNonBlocking);
  cudaEvent_t last_step = nullptr;
  cudaEventCreateWithFlags(&last_step, cudaEventDisableTiming);
  std::mutex turn;

  const auto take_step = [&](int step) {
    const cudaStream_t stream = streams[step % stream_count];
    const parameters value{ordered ? step : 0, cycles, {}};
    std::unique_lock lock(turn, std::defer_lock);
    if (ordered) {
      lock.lock();
      cudaStreamWaitEvent(stream, last_step);
    }
    cudaMemcpyToSymbolAsync(current, &value, sizeof value, 0, cudaMemcpyHostToDevice, stream);
    spin<<<1, 1, 0, stream>>>();
    if (ordered) cudaEventRecord(last_step, stream);
  };
  return time_steps(std::atoi(words[1]), [&](int total) {
    std::vector<std::thread> threads;
    for (int first = 0; first < thread_count; ++first) {
      threads.emplace_back([&, first] {
        for (int step = first; step < total; step += thread_count) take_step(step);
      });
    }
    for (std::thread& each : threads) each.join();
  });
}
