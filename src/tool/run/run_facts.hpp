// What is known about a run, in the same terms as facts.hpp. The observer names code by file and address;
// after the run, the files on disk tell each module's source file, each copy's declaration and the line of
// each write. A file that has gone, or that has no debug information, gives fewer answers and no error.
#pragma once

#include <functional>
#include <optional>

#include "tool/facts/facts.hpp"
#include "tool/run/journal.hpp"

namespace cuconst::tool {

// As the source would print them: `setup.origin`, `10` and `40`.
struct field_difference {
  std::string name;
  std::string read;
  std::string written;
};

// A launch read one copy while a sibling had been given other bytes. The observer pairs copies by name and
// size alone, so the two may yet be unrelated.
struct outdated_read {
  std::string variable;
  copy outdated;  // the lists of readers and writers in these are empty
  copy newer;
  std::vector<copy> namesakes;  // the other copies of that name in their files
  party reader;                 // its line is that of the launch
  party writer;
  tool::difference difference;
  std::optional<field_difference> field;  // with debug information
  lag_cause cause = lag_cause::never_written;
  // Whether the program loaded their modules by the driver API.
  bool outdated_is_loaded_by_hand = false;
  bool newer_is_loaded_by_hand = false;
  place outdated_loaded_at;
  bool host_uses_outdated = false;
  bool newer_has_readers = false;
  bool newer_has_kernel = false;  // its module has a kernel of the reader's name too
  std::size_t identity = 0;       // the same for all reads of one copy by one kernel, in whichever process

  bool involves_loaded_module() const { return outdated_is_loaded_by_hand || newer_is_loaded_by_hand; }
};

// A hazard of the journal, with the places of its calls.
struct endangered_read {
  hazard::form kind = hazard::form::only_zeros;
  std::string variable;
  copy subject;
  bool is_loaded_by_hand = false;
  party reader;  // its line is that of the launch; it is host code if that is a graph's
  party writer;
  std::optional<party> other;  // see hazard::other_stack
  std::optional<tool::difference> difference;
  std::optional<field_difference> field;
  int device = 0;
  int written_device = 0;
};

// A call about a variable that CUDA refused.
struct refused_call {
  // What it was given for the variable.
  enum class argument {
    variable,           // as it should be: the symbol, or to cudaMemcpy a device address
    part,               // a member or an element
    pointer,            // a pointer that holds the symbol
    name,               // a string
    address_as_symbol,  // the device address, where the symbol belongs
    placeholder,        // the symbol, where a device address belongs
    global,             // a global that is no placeholder
    other,
  };

  static constexpr int no_code_for_card = 209;

  observed_call seen;
  party caller;
  argument passed = argument::other;
  std::uint64_t argument_offset = 0;  // how far into the variable that points

  std::string variable;  // empty if it is not known which was meant
  copy subject;
  std::vector<std::string> architectures;  // that its module has code for
  std::vector<std::string> cards;          // of this machine, as `sm_90`
};

struct run_facts {
  std::vector<refused_call> refused_calls;
  std::vector<outdated_read> outdated_reads;
  std::vector<endangered_read> endangered_reads;
  run_counts totals;
  std::vector<std::string> unjudged;
  std::vector<gap> gaps;
  // The names of variables.
  std::vector<std::string> with_unseen_writes;
  std::vector<std::string> with_unseen_reads;
  std::vector<std::string> left_to_kernels;
  std::vector<std::string> with_unseen_order;
  std::vector<std::string> only_zeros;  // constants that a kernel read and nothing wrote
};

// `cards` tells the architectures of this machine's GPUs. It is slow, and is called only if they matter.
run_facts gather_run(const journal_content& journal,
                     const std::function<std::vector<std::string>()>& cards = {});

}  // namespace cuconst::tool
