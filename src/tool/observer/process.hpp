// All that the observer knows about its process. A CUDA call passes through these files in order:
//
//   injection.cpp   gets CUPTI's callback, and takes the one lock
//   backlog.cpp     puts off a call that repeats an earlier one
//   *_calls.cpp     have a handler for each function, which turns its arguments into `work`
//   process.cpp     carries the work out and reads what is uploaded, or leaves it to graphs.cpp
//   tracker.cpp     turns handles and device addresses into kernels and copies
//   context.cpp     finds the copies that a launched kernel reads, and writes the journal
//   siblings.cpp    tells whether one of them is outdated
//   races.cpp       tells whether a write to it is out of order, by the clocks of order.cpp
//
// A call that failed goes from injection.cpp to refused_calls.cpp, and from there to the journal.
#pragma once

#include "tool/observer/graphs.hpp"
#include "tool/observer/host_memory.hpp"
#include "tool/observer/tracker.hpp"

namespace cuconst::tool::observer {

class observed_process {
 public:
  explicit observed_process(journal& log) : log(log), copies(log) {}

  void end_context(handle gone);

  void name_kernel(handle function, handle module, const char* name, handle owner);
  bool is_engine_kernel(handle function) const { return engine_kernels_.count(function) != 0; }

  // It changes with what a handle or an address stands for, and with which reads are watched. It may be asked
  // for without the observer's lock.
  std::uint64_t revision() const { return copies.revision() + memory.revision(); }

  // The current call's stack, or null if such a refused call has been reported.
  call_stack new_refused_call(int status, std::uint64_t argument);
  void report(observed_call what, const call_stack& stack);

  // `extra` is the packed form of the arguments that the driver accepts instead of `arguments`.
  kernel_launch launch_of(handle in, handle function, void* const* arguments, void* const* extra);

  void perform(const work& what, stream& on, caller& who, host_memory::moment when);
  void replay(handle executable, stream& on, caller& who);

  // Makes work ready to be kept in a graph.
  void prepare_for_graph(work_list& what, bool is_captured);
  // For work that will run at times that cannot be known.
  void lose_sight_of(const work_list& what);

  journal& log;
  tracker copies;
  work_order order;
  graphs recorded;
  host_memory memory;
  std::unordered_map<int, handle> primary_contexts;  // by device
  std::unordered_map<handle, int> green_devices;

 private:
  void perform(const transfer& what, stream& on, caller who, host_memory::moment when);
  void perform(const kernel_launch& what, stream& on, caller& who);
  void perform(const unknown_work& what, caller who);
  void check_source(const transfer& what);
  bool has_returned(const std::vector<return_slot>& returns);
  const char* bytes_of(const transfer& what, std::uint64_t row, tracker::range part,
                       host_memory::moment when);

  stack_recorder stacks_;
  std::string pattern_;
  std::unordered_set<handle> engine_kernels_;
  std::set<std::string> unknown_work_;
  std::map<std::pair<std::vector<std::uint64_t>, int>, std::set<std::uint64_t>>
      refused_calls_;  // the arguments at each
};

}  // namespace cuconst::tool::observer
