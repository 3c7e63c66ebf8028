// A write, whoever asks for it.
#pragma once

#include "order.hpp"

namespace CUCONST_LIB {

struct write_request {
  enum class source {
    value,         // the pieces' bytes as they are now, also for a graph
    memory,        // one piece, which is read as CUDA would read that kind of memory
    program_call,  // one piece without bytes: the program's call is made again for each copy
  };

  const piece* pieces = nullptr;
  std::size_t count = 0;
  cuconst_route path{};
  write_kind kind = write_kind::plain;

  source from = source::value;
  source_kind memory = source_kind::pageable;
  address for_kernels = 0;  // of pinned memory

  cuconst_call* call = nullptr;
  address call_site = 0;  // the copy that the program named, if it did
  const void* call_source = nullptr;
};

// Thrown when the runtime refuses the program's own call.
struct refused_call {
  int status;
};

// Writes the variables of the context `meant`, on a stream of the one that is current. Returns the hold if
// one is asked for. The pieces have been checked.
hold* write_in(engine& engine, const write_request& request, context& meant, const in_context& inside);

// Keeps the plug-ins that have a copy loaded for good, if a graph's write to them could not be turned off
// later. Hold no turn.
void keep_plugins_for_graph(engine& engine, const variable& shared, const cuconst_image* caller);

}  // namespace CUCONST_LIB
