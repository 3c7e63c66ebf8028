// What sending needs in one context: fences, staging memory and the scatter kernel. A device reset ends a
// context and with it every stream, event and allocation here, so all of that is dropped together.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>

#include "../gpu/gpu.hpp"
#include "range_set.hpp"

namespace CUCONST_LIB {

struct gpu_context;

// A *fence* is an event recorded behind work on some bytes. It lets other streams wait for that work, and the
// host learn that it is over, even after the user has destroyed the stream. This has no lock.
class fence_set {
 public:
  // Which fences a stream waits for. A graph's is behind all of that graph, long after its write.
  enum class kinds { none, of_writes, all };

  // Makes `stream` wait, on the GPU, for the other streams' work on any of these bytes.
  void order_after(gpu& driver, const stream_facts& stream, const range& bytes, kinds wanted) const;

  // The stream has waited for the fences of the kinds `awaited`, so the new one can stand for them.
  void record(gpu_context& device, const stream_facts& stream, const range& bytes, kinds awaited,
              bool is_of_graph = false);

  // Drops the fences that the GPU has passed, and says whether that was all. Asking is slow: 1.6 us for each.
  bool prune(gpu& driver);

 private:
  struct fence {
    event_handle event;
    std::uint64_t stream;
    range bytes;
    bool is_of_graph;

    bool is_among(kinds wanted) const {
      return wanted == kinds::all || (wanted == kinds::of_writes && !is_of_graph);
    }
  };
  vector<fence> fences_;  // those past `used_` only keep an event for reuse
  std::size_t used_ = 0;
  std::size_t prune_at_ = 8;
};

// A batched copy needs pinned memory, which the GPU uses later. This is a fixed amount of it, made on first
// use and handed out front to back in a few segments. A segment is used again once the GPU has passed its
// fences.
class staging {
 public:
  static constexpr std::size_t largest = std::size_t{512} << 10;
  static constexpr std::size_t segment_count = 8;

  struct segment {
    std::atomic<bool> is_lent{false};
    std::size_t used = 0;
    fence_set fences;
  };

  // Room in a segment that no other thread uses meanwhile.
  class loan {
   public:
    // There is no room for a size of 0, or if the GPU still needs all of it. This never waits for the GPU.
    loan(gpu_context& device, std::size_t size);
    loan(const loan&) = delete;
    loan& operator=(const loan&) = delete;
    ~loan();

    // Call this after queueing work that uses the room.
    void keep_for(const stream_facts& stream) const;

    std::byte* room = nullptr;

   private:
    gpu_context& device_;
    segment* from_ = nullptr;
  };

  // For good: there are no more loans.
  void give_back(gpu& driver);

 private:
  std::byte* memory(gpu_context& device);

  std::atomic<std::byte*> memory_{nullptr};
  segment segments_[segment_count];
  std::atomic<std::size_t> current_{0};
};

// Whichever context is current, what these functions make belongs to this one.
struct gpu_context {
  gpu_context(gpu& opened, context_handle context, std::uint64_t number, context_facts described);

  event_handle create_event();
  address allocate(std::size_t size);
  void free(address memory);  // waits for no kernel
  address allocate_for_good(std::size_t size);
  // Freeing pinned memory waits for kernels, so what is returned is kept for the next taker, who gets it once
  // the work that `user` has now is done.
  address take_pinned(std::size_t size);
  void return_pinned(address memory, const stream_facts* user = nullptr);
  std::size_t pinned_in_use();
  // Frees those and the staging memory, before the context ends. Or a leak check would blame the program.
  void give_back();

  // A stream that is never made to wait for another.
  stream_facts idle_stream();
  // Copies on that stream, and waits.
  void copy_now(address target, address source, std::size_t size, gpu::direction way);

  // Loading it takes the dynamic loader's lock, and waits for running kernels.
  void* load_scatter();
  void try_to_load_scatter();

  gpu& driver;
  const context_handle handle;
  const std::uint64_t id;
  const context_facts facts;
  std::atomic<bool> has_ended{false};
  std::atomic<bool> is_given_back{false};  // the library has freed its memory, and takes no more
  std::atomic<bool> is_retained{false};
  std::atomic<bool> can_write_words;
  std::atomic<bool> can_batch;
  staging stage;
  std::atomic<void*> scatter{nullptr};  // null until it is loaded

  // What a batched copy borrows in place of the legacy stream. They need the mutex.
  std::mutex mutex;
  stream_handle borrowed = nullptr;
  event_handle joint = nullptr;

 private:
  std::atomic<bool> has_tried_scatter_{false};
  stream_facts idle_;
  vector<address> allocations_;
  struct pinned_block {
    std::byte* start;
    std::size_t size;
    bool is_taken;
    fence_set users;
  };
  vector<pinned_block> pinned_;
  token loaded_scatter_;
};

}  // namespace CUCONST_LIB
