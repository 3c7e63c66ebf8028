// The files that a run's journal names, opened as they are needed. They turn the observer's addresses into
// copies and source lines.
#pragma once

#include <map>
#include <optional>

#include "tool/facts/binary.hpp"
#include "tool/inputs/input.hpp"
#include "tool/run/run_facts.hpp"

namespace cuconst::tool {

class files_of_run {
 public:
  // Null if the file cannot be read.
  binary* open(const std::string& path);

  std::optional<registered_copy> find(const observed_copy& observed);
  // The copy whose placeholder holds this address.
  std::optional<registered_copy> find(const file_address& address);
  // In the files that have been opened.
  std::vector<registered_copy> copies_named(const std::string& name);

  // All but its readers and writers.
  static copy facts_of(const registered_copy& registered);
  // Whether the library or the repair writes this copy together with its siblings.
  static bool is_shared(const registered_copy& registered);
  static bool is_shared_by_repair(const registered_copy& registered);

  // The innermost of the program's own code in a call stack, as a host party with no source. For a launch,
  // `kernel` is the device name of what is launched.
  party caller_in(const observed_stack& stack, const std::string& kernel = "");
  // Whether the call came from the library, or from a file whose calls all pass the wrappers.
  bool passes_cuconst(const std::vector<file_address>& stack);

  std::vector<gap> debug_gaps();

 private:
  struct open_file {
    std::optional<input_file> input;
    std::optional<tool::binary> binary;
    std::multimap<std::string, registered_copy> copies;  // by printed name
  };

  std::map<std::string, open_file> files_;
};

// refused_calls.cpp. Nothing if the call is about no variable, or if cuconst made it.
std::optional<refused_call> facts_of(const observed_call& seen, files_of_run& files);

}  // namespace cuconst::tool
