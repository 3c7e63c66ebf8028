// All that the observer knows about its process. A CUDA call passes through these files in order:
//
//   injection.cpp   gets CUPTI's callback, and takes the one lock
//   *_calls.cpp     have a handler for each function, which turns its arguments into `work`
//   process.cpp     carries the work out and reads what is uploaded, or leaves it to graphs.cpp
//   tracker.cpp     turns handles and device addresses into kernels and copies
//   context.cpp     finds the copies that a launched kernel reads, and writes the journal
//   siblings.cpp    tells whether one of them is outdated
//
// A call that failed goes from injection.cpp to refused_calls.cpp, and from there to the journal.
#pragma once

#include "tool/observer/graphs.hpp"
#include "tool/observer/host_memory.hpp"
#include "tool/observer/tracker.hpp"

namespace cuconst::tool::observer {

class observed_process {
 public:
  explicit observed_process(journal& log) : copies(log), log_(log) {}

  void end_context(handle gone);

  void note_kernel(handle function, std::string_view name);

  // The current call's stack, or null if such a refused call has been reported.
  call_stack new_refused_call(int status, std::uint64_t argument);
  void report(observed_call what, const call_stack& stack);

  // `extra` is the packed form of the arguments that the driver accepts instead of `arguments`.
  kernel_launch launch_of(handle in, handle function, void* const* arguments, void* const* extra);

  void perform(const work& what, caller& who, host_memory::moment when);

  // Makes work ready to be kept in a graph.
  void remember_stack(work_list& what);
  // For work that will run at times that cannot be known.
  void lose_sight_of(const work_list& what);

  tracker copies;
  graphs recorded;
  host_memory memory;
  std::unordered_map<int, handle> primary_contexts;  // by device
  std::unordered_map<handle, int> green_devices;

 private:
  void perform(const transfer& what, caller who, host_memory::moment when);
  const char* bytes_of(const transfer& what, std::uint64_t row, tracker::range part,
                       host_memory::moment when);

  journal& log_;
  stack_recorder stacks_;
  std::string pattern_;
  std::unordered_set<handle> engine_kernels_;
  std::map<std::pair<std::vector<std::uint64_t>, int>, std::set<std::uint64_t>>
      refused_calls_;  // the arguments at each
};

}  // namespace cuconst::tool::observer
