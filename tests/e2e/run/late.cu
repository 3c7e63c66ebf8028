// late exit|wait|abort: a race that begins after thousands of right steps, just before the program ends.
#include <cstdlib>

static __constant__ int race_late;
static __global__ void read_late(int* out) { *out = race_late; }

int main(int, char** words) {
  int* out = nullptr;
  cudaMalloc(&out, sizeof *out);
  cudaStream_t streams[2];
  for (cudaStream_t& each : streams) cudaStreamCreateWithFlags(&each, cudaStreamNonBlocking);
  constexpr int steps = 3001;
  for (int step = 1; step <= steps; ++step) {
    const int value = step / steps;
    const cudaStream_t stream = streams[step % 2];
    cudaMemcpyToSymbolAsync(race_late, &value, sizeof value, 0, cudaMemcpyHostToDevice, stream);  // [write]
    read_late<<<1, 1, 0, stream>>>(out);                                                          // [launch]
  }
  if (words[1][0] == 'e') return 0;
  if (words[1][0] == 'w') cudaDeviceSynchronize();
  std::abort();
}
