// One scene for each hazard that a single thread can have, and right ones that look like them. The comments
// in square brackets mark the lines that the report must name.
#include <cstdio>

#include "shared.cuh"

struct shape {
  int width;
  float depth;
};

static __constant__ shape race_streams, race_writers, clean_events, source_dead, source_reused, clean_alive,
    refused_capture, reset_lost, clean_rewritten, zeros_skipped;

#define READER(name) \
  static __global__ void read_##name(int* out) { *out = int(name.depth); }
READER(race_streams)
READER(race_writers)
READER(clean_events)
READER(source_dead)
READER(source_reused)
READER(clean_alive)
READER(reset_lost)
READER(clean_rewritten)
READER(zeros_skipped)
static __global__ void read_own_gain(int* out) { *out = clean_own_gain; }

static int* out;
static cudaStream_t left, right;
static const shape thin{1, 0.5F}, thick{1, 2.5F};
constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;

static void streams() {
  cudaMemcpyToSymbolAsync(race_streams, &thin, sizeof thin, 0, up, left);     // [own write]
  read_race_streams<<<1, 1, 0, left>>>(out);                                  // [launch]
  cudaMemcpyToSymbolAsync(race_streams, &thick, sizeof thick, 0, up, right);  // [rival write]

  cudaMemcpyToSymbolAsync(race_writers, &thin, sizeof thin, 0, up, left);
  cudaMemcpyToSymbolAsync(race_writers, &thick, sizeof thick, 0, up, right);
  cudaDeviceSynchronize();
  read_race_writers<<<1, 1, 0, left>>>(out);

  cudaEvent_t read = nullptr;
  cudaEventCreateWithFlags(&read, cudaEventDisableTiming);
  cudaMemcpyToSymbolAsync(clean_events, &thin, sizeof thin, 0, up, left);
  read_clean_events<<<1, 1, 0, left>>>(out);
  cudaEventRecord(read, left);
  cudaStreamWaitEvent(right, read);
  cudaMemcpyToSymbolAsync(clean_events, &thick, sizeof thick, 0, up, right);
  read_clean_events<<<1, 1, 0, right>>>(out);
  cudaDeviceSynchronize();
}

[[gnu::noinline]] static void capture_local() {
  const shape local{1, 7.5F};
  cudaMemcpyToSymbolAsync(source_dead, &local, sizeof local, 0, up, left);  // [dead source]
  read_source_dead<<<1, 1, 0, left>>>(out);
}

static void graphs() {
  shape alive = thin;
  shape reused = thin;
  cudaStreamBeginCapture(left, cudaStreamCaptureModeGlobal);
  capture_local();
  cudaMemcpyToSymbolAsync(clean_alive, &alive, sizeof alive, 0, up, left);
  read_clean_alive<<<1, 1, 0, left>>>(out);
  for (const shape& each : {thin, thick}) {
    reused = each;
    cudaMemcpyToSymbolAsync(source_reused, &reused, sizeof reused, 0, up, left);
    read_source_reused<<<1, 1, 0, left>>>(out);
  }
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaStreamEndCapture(left, &graph);
  cudaGraphInstantiate(&replay, graph, 0);
  alive = thick;
  cudaGraphLaunch(replay, left);  // [replay]
  cudaDeviceSynchronize();

  cudaStream_t blocking = nullptr;
  cudaStreamCreateWithFlags(&blocking, cudaStreamDefault);
  cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal);
  cudaMemcpyToSymbol(refused_capture, &thin, sizeof thin);
  cudaStreamEndCapture(blocking, &graph);
  cudaGetLastError();
}

static void siblings() {
  const int seven = 7;
  set_defaults();
  cudaMemcpyToSymbol(unread_gain, &seven, sizeof seven);  // [override]
  cudaMemcpyToSymbol(clean_own_gain, &seven, sizeof seven);
  launch_readers(out);
  read_own_gain<<<1, 1>>>(out);
}

static void reset() {
  cudaMemcpyToSymbol(reset_lost, &thick, sizeof thick);
  cudaMemcpyToSymbol(clean_rewritten, &thick, sizeof thick);
  cudaDeviceReset();  // [reset]
  cudaMalloc(&out, sizeof *out);
  cudaMemcpyToSymbol(clean_rewritten, &thin, sizeof thin);
  read_reset_lost<<<1, 1>>>(out);
  read_clean_rewritten<<<1, 1>>>(out);
  read_zeros_skipped<<<1, 1>>>(out);
}

int main() {
  cudaMalloc(&out, sizeof *out);
  cudaStreamCreateWithFlags(&left, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&right, cudaStreamNonBlocking);
  streams();
  graphs();
  siblings();
  reset();
  if (cudaDeviceSynchronize() == cudaSuccess) std::puts("all scenes played");
}
