// What a driver call asks the device to do, reduced to what matters for copies. The work is carried out on
// the tracker at once or, if the call went into a graph, at each replay.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "tool/observer/tracker.hpp"

namespace cuconst::tool::observer {

// A graph reads the source of an upload at each replay. This is how that was when the upload was recorded.
struct recorded_source {
  std::string bytes;                 // the first few thousand
  std::vector<return_slot> returns;  // if it is a local
  bool is_captured;
  call_stack stack;
  bool is_reported = false;
};

// Rows of bytes that are copied or filled.
struct transfer {
  enum class source { memory, pattern, unseen };

  std::uint64_t to = 0;
  std::uint64_t width = 0;
  source kind = source::unseen;
  std::uint64_t from = 0;  // an address, which need not be the host's, or eight bytes to repeat
  std::uint64_t rows = 1;
  std::uint64_t to_pitch = 0;
  std::uint64_t from_pitch = 0;
  bool may_signal = false;            // the host may be polling its target
  const char* noted_bytes = nullptr;  // what the source held during the call, if that is over
  call_stack stack = nullptr;         // of that call, or of the one that put it in a graph
  // These two are set in a graph.
  std::shared_ptr<recorded_source> recorded = nullptr;
  std::shared_ptr<recorded_source> recorded_again = nullptr;  // by a later upload, with other bytes

  tracker::range extent() const { return {to, rows == 0 ? 0 : (rows - 1) * to_pitch + width}; }
};

struct kernel_launch {
  handle context = nullptr;
  handle function = nullptr;
  bool blind = false;          // its arguments may hold the address of any exposed copy
  bool judged = true;          // false if it is not certain that this kernel runs
  bool by_engine = false;      // it is cuconst's own way to write many copies
  call_stack stack = nullptr;  // of its call, if that is over
};

// Host code that runs in stream order, and may fill the source of a later transfer.
struct host_function {};

struct event_record {
  handle event;
};
struct event_wait {
  handle event;
};

// A write or a wait by which the program orders its work itself, through memory or a semaphore.
struct hidden_signal {};
struct hidden_wait {};

// Its body is not followed.
struct conditional_node {};

// A call or a node that this version of cuconst does not know, and that may do anything.
struct unknown_work {
  std::string name;
};

// Work that only takes its place in the order.
struct other_work {};

using work = std::variant<transfer, kernel_launch, host_function, event_record, event_wait, hidden_signal,
                          hidden_wait, conditional_node, unknown_work, other_work>;
using work_list = std::vector<work>;

}  // namespace cuconst::tool::observer
