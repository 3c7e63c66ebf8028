#include "transfer/graph_storage.hpp"

#include <atomic>
#include <memory>

namespace cuconst::transfer {
namespace {

struct storage {
  std::vector<std::byte> bytes;
  std::vector<registry::image_pin> pins;
  storage* next_dead = nullptr;
};

std::atomic<storage*> dead{nullptr};

void bury(void* pointer) {
  auto* const ended = static_cast<storage*>(pointer);
  if (ended->pins.empty()) {
    delete ended;
    return;
  }
  ended->bytes = std::vector<std::byte>();
  ended->next_dead = dead.load();
  while (!dead.compare_exchange_weak(ended->next_dead, ended)) {
  }
}

}  // namespace

std::byte* store_with_graph(const driver& cuda, CUgraph graph, std::size_t size,
                            std::vector<registry::image_pin>& pins) {
  auto made = std::make_unique<storage>();
  made->bytes.resize(size);
  CUuserObject object = nullptr;
  cuda.check(cuda.create_user_object(&object, made.get(), bury, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC),
             "keep the value for the graph");
  storage* const kept = made.release();
  kept->pins = std::move(pins);
  const CUresult status = cuda.give_to_graph(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
  if (status != CUDA_SUCCESS) cuda.release_user_object(object, 1);
  cuda.check(status, "keep the value for the graph");
  return kept->bytes.data();
}

void drop_pins_of_dead_graphs() {
  if (dead.load(std::memory_order_relaxed) == nullptr) return;
  for (storage* next = dead.exchange(nullptr); next != nullptr;) {
    const std::unique_ptr<storage> ended(next);
    next = ended->next_dead;
  }
}

}  // namespace cuconst::transfer
