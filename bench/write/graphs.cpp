// Replays of a graph of ten steps, each from its own source.
#include "ways.hpp"

namespace {

constexpr unsigned steps = 10;

// With `busy`, another stream keeps the GPU full.
void race_replays(const std::string& what, std::size_t size, cudaStream_t stream, cudaStream_t busy,
                  unsigned* wrong) {
  void* pinned = nullptr;
  must(cudaMallocHost(&pinned, steps * size));
  std::vector<unsigned> pageable(steps * size / 4);
  std::vector<runner> runners;
  std::vector<cudaGraphExec_t> graphs;
  const auto add = [&](const std::string& name, const way& how, unsigned* sources) {
    cudaGraphExec_t graph = graphs.emplace_back(captured(stream, [&] {
      for (unsigned step = 0; step < steps; ++step)
        how.step(sources + step * size / 4, size, step, stream, wrong);
    }));
    runners.push_back({name, [=](unsigned step) {
                         if (step % steps == 0) must(cudaGraphLaunch(graph, stream));
                       }});
  };
  const std::vector<way> ways = ways_to_write(size, stream);
  for (const way& how : ways) add(how.name, how, static_cast<unsigned*>(pinned));
  for (const way& how : {ways[1], ways[2]}) add(how.name + std::string(", pageable"), how, pageable.data());

  const auto keep_busy = [=] {
    for (int i = 0; busy != nullptr && i < 1000; ++i) occupy_gpu(20, busy);
  };
  race(label(what, size), runners, busy != nullptr ? 3 : 9,
       static_cast<int>(steps) * (busy != nullptr ? 2 : 10),
       {keep_busy, [=] { must(cudaStreamSynchronize(stream)); }});
  for (cudaGraphExec_t each : graphs) must(cudaGraphExecDestroy(each));
  must(cudaFreeHost(pinned));
}

}  // namespace

void race_busy_graphs(const std::string& what, cudaStream_t stream, unsigned* wrong) {
  cudaStream_t busy = nullptr;
  must(cudaStreamCreateWithFlags(&busy, cudaStreamNonBlocking));
  race_replays(what, 64, stream, busy, wrong);
}

void race_graphs(cudaStream_t stream, unsigned* wrong) {
  for (const std::size_t size : {8, 64, 640}) race_replays("graph", size, stream, nullptr, wrong);
  race_busy_graphs("busy", stream, wrong);
}
