// Plays the first programs of programs.hpp, each with a constant of its own. The kernels of a right one must
// read what the brute force says, which puts its model of CUDA to the test too.
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include "programs.hpp"

using namespace generated;

constexpr int program_count = 200;
constexpr int most_calls = 128;

template <int Seed>
static __constant__ int value[field_count];
static __device__ int2 seen[most_calls];

template <int Seed, int Kernel>
static __global__ void reader(int place) {
  seen[place] = {value<Seed>[Kernel], value<Seed>[Kernel + 1]};
}

struct subject {
  const void* variable;
  void (*kernels[kernel_count])(int);
};

template <int... Seeds>
static std::vector<subject> subjects(std::integer_sequence<int, Seeds...>) {
  return {{value<Seeds>, {reader<Seeds, 0>, reader<Seeds, 1>}}...};
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::printf("%s\n", cudaGetErrorName(status));
  std::exit(1);
}

static cudaStream_t streams[stream_count] = {cudaStreamLegacy, cudaStreamPerThread};
static cudaEvent_t events[event_count];
// Only from pinned memory does CUDA promise that a waiting upload is complete when it returns.
static int* pinned;

static void play(const call& made, int place, const subject& with) {
  const cudaStream_t stream = streams[made.stream];
  const std::size_t size = made.values.size() * sizeof(int);
  const std::size_t offset = made.number * sizeof(int);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  int2 unused;
  switch (made.what) {
    case action::write:
      return check(cudaMemcpyToSymbolAsync(with.variable, made.values.data(), size, offset,
                                           cudaMemcpyHostToDevice, stream));
    case action::waiting_write:
      std::copy(made.values.begin(), made.values.end(), pinned);
      return check(cudaMemcpyToSymbol(with.variable, pinned, size, offset));
    case action::launch:
      with.kernels[made.number]<<<1, 1, 0, stream>>>(place);
      return check(cudaGetLastError());
    case action::record:
      return check(cudaEventRecord(events[made.number], stream));
    case action::wait:
      return check(cudaStreamWaitEvent(stream, events[made.number]));
    case action::finish_stream:
      return check(cudaStreamSynchronize(stream));
    case action::finish_event:
      return check(cudaEventSynchronize(events[made.number]));
    case action::finish_device:
      return check(cudaDeviceSynchronize());
    case action::read_back:
      return check(
          cudaMemcpyFromSymbolAsync(&unused, seen, sizeof unused, 0, cudaMemcpyDeviceToHost, stream));
    case action::begin_graph:
      return check(cudaStreamBeginCapture(streams[trunk], cudaStreamCaptureModeGlobal));
    case action::end_graph:
      check(cudaStreamEndCapture(streams[trunk], &graph));
      check(cudaGraphInstantiate(&replay, graph, 0));
      check(cudaGraphLaunch(replay, stream));
      check(cudaGraphExecDestroy(replay));
      return check(cudaGraphDestroy(graph));
  }
}

static void play_in_turns(const program& calls, const subject& with) {
  std::mutex mutex;
  std::condition_variable turn;
  std::size_t next = 0;
  const auto take_turns = [&](int thread) {
    std::unique_lock lock(mutex);
    check(cudaSetDevice(0));
    for (;; turn.notify_all()) {
      turn.wait(lock, [&] { return next == calls.size() || calls[next].thread == thread; });
      if (next == calls.size()) return;
      play(calls[next], int(next), with);
      ++next;
    }
  };
  std::thread other(take_turns, 1);
  take_turns(0);
  other.join();
  check(cudaDeviceSynchronize());
}

static int count_wrong_reads(const program& calls) {
  int2 found[most_calls];
  check(cudaMemcpyFromSymbol(found, seen, sizeof found));
  const order known(calls);
  int wrong = 0;
  for (std::size_t at = 0; at < calls.size(); ++at) {
    if (calls[at].what != action::launch) continue;
    wrong += possible_values(calls, known, at, calls[at].number).count(found[at].x) == 0;
    wrong += possible_values(calls, known, at, calls[at].number + 1).count(found[at].y) == 0;
  }
  return wrong;
}

int main() {
  for (int each = blocking_1; each < stream_count; ++each)
    check(cudaStreamCreateWithFlags(&streams[each],
                                    each <= blocking_2 ? cudaStreamDefault : cudaStreamNonBlocking));
  check(cudaMallocHost(&pinned, field_count * sizeof(int)));
  for (cudaEvent_t& each : events) check(cudaEventCreate(&each));
  const std::vector<subject> all = subjects(std::make_integer_sequence<int, program_count>());
  int wrong = 0;
  for (int seed = 0; seed < program_count; ++seed) {
    const program calls = program_of(seed);
    play_in_turns(calls, all[seed]);
    if (is_right(calls)) {
      wrong += count_wrong_reads(calls);
    } else {
      std::printf("race:value<%d>\n", seed);
    }
  }
  std::printf("%d wrong reads in the right programs\n", wrong);
}
