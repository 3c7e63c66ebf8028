// Writes shared variables in each of the engine's ways, and has every file's kernel read them after each.
// With an argument, a last write bypasses the engine.
#include <array>
#include <cstdio>
#include <cstdlib>

#include "shared.cuh"

void helper_write(void* address, int value);

static cudaStream_t stream;

static void require_sum(int wanted) {
  static int* out = nullptr;
  if (out == nullptr) cudaMalloc(&out, sizeof *out);
  for (const auto reader : readers) {
    int sum = 0;
    reader(out, stream);
    cudaMemcpyAsync(&sum, out, sizeof sum, cudaMemcpyDeviceToHost, stream);
    if (cudaStreamSynchronize(stream) == cudaSuccess && sum == wanted) continue;
    std::printf("the sum is %d, not %d\n", sum, wanted);
    std::exit(1);
  }
}

static void set_all(int value, cuconst::where to) {
  cuconst::set(small, value, to);
  cuconst::set(medium, std::array<int, 64>{value}, to);
  cuconst::set(large, std::array<int, 8192>{value}, to);
}

int main(int count, char**) {
  cudaStreamCreate(&stream);
  set_all(1, {});
  require_sum(3);
  set_all(2, stream);
  require_sum(6);
  set_all(3, cuconst::scatter(stream));
  require_sum(9);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  set_all(4, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&replay, graph, 0);
  cudaGraphLaunch(replay, stream);
  require_sum(12);

  const int five = 5;
  cudaMemcpyToSymbol(small, &five, sizeof five);
  require_sum(13);
  void* address = nullptr;
  cudaGetSymbolAddress(&address, small);
  cudaMemset(address, 0, sizeof five);
  require_sum(8);

  // A graph reads a pinned source at each launch.
  int* pinned = nullptr;
  cudaMallocHost(&pinned, sizeof *pinned);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyToSymbolAsync(small, pinned, sizeof *pinned, 0, cudaMemcpyHostToDevice, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&replay, graph, 0);
  *pinned = 6;
  cudaGraphLaunch(replay, stream);
  require_sum(14);

  cudaMemcpy(address, &five, sizeof five, cudaMemcpyHostToDevice);
  require_sum(13);
  std::puts("all values arrived");

  if (count == 1) return 0;
  helper_write(address, count);
  require_sum(13);
}
