// usage: value [EXTRA_STREAMS]
// "Write a value, then launch a kernel that reads it", for as many copies as were linked in. With an argument
// it measures only graphs on a busy GPU, in a program that has used that many more streams.
#include "ways.hpp"

int main(int count, char** arguments) try {
  const tally wrong;
  cudaStream_t stream = nullptr;
  for (int left = count > 1 ? std::atoi(arguments[1]) : 0; left >= 0; --left) {
    must(cudaStreamCreate(&stream));
    occupy_gpu(1, stream);
  }
  for (const auto* kind : {&files(), &plain_files()}) {
    for (const file& each : *kind) each.check(0, 0, wrong.counter(), nullptr);
  }
  must(cudaDeviceSynchronize());
  if (count > 1) {
    const char* const queues = std::getenv("CUDA_DEVICE_MAX_CONNECTIONS");
    race_busy_graphs("busy, " + std::string(arguments[1]) + " more streams, " +
                         (queues != nullptr ? queues : "8") + " queues",
                     stream, wrong.counter());
  } else {
    race_streams(stream, wrong.counter());
    race_graphs(stream, wrong.counter());
    race_holds(stream,
               wrong.counter());  // last, because a variable that was ever held costs a little more to write
  }
  return wrong.exit_status();
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
