// A captured copy reads its source again at each replay, so what the library captures needs memory that lives
// as long as the graph. The driver says when the last graph or executable graph that has it is gone, but may
// not be called then, so the memory waits here until the next write.
#pragma once

#include <atomic>
#include <mutex>

#include "gpu_context.hpp"

namespace CUCONST_LIB {

class graph_storage {
 public:
  // Gives the graph the tokens and some memory, on the device or pinned, and returns where that is. It
  // waits for no kernel. A token's use count then shows whether any such graph lives.
  address keep(const shared_ptr<gpu_context>& device, graph_handle graph, vector<token> tokens,
               std::size_t size = 0, memory_kind kind = memory_kind::device);

  // Whether the byte is in memory that a graph was given.
  bool has(address byte);

  // Frees the memory of graphs that are gone.
  void collect() {
    if (dead_.load(std::memory_order_relaxed) != nullptr) collect_dead();
  }

  // Frees all in a context that is about to end.
  void give_back(gpu_context& device);

 private:
  struct record {
    graph_storage* owner;
    shared_ptr<gpu_context> device;
    vector<token> tokens;
    bool is_pinned;
    address start = 0;
    std::size_t size = 0;
    record* next_dead = nullptr;
  };
  static void bury(void* ended);
  void collect_dead();

  std::atomic<record*> dead_{nullptr};
  std::mutex mutex_;
  map<address, record*> by_end_;  // those whose memory has not been freed
};

}  // namespace CUCONST_LIB
