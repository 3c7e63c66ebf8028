// The files of one program: those that the user named, and the shared libraries that they need.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "tool/inputs/input.hpp"
#include "tool/inputs/packages.hpp"
#include "tool/inputs/search_path.hpp"
#include "tool/util/gap.hpp"

namespace cuconst::tool {

struct program_file {
  const input_file* input;
  bool named;     // on the command line, or in a linker script, folder or wheel there
  bool at_start;  // loaded when the executable starts, so that its symbols can override those of later files
};

class program {
 public:
  // Needed libraries are looked for in `nearby` first, if there is one.
  program(const std::vector<file_location>& named, const collection* nearby);

  // In the order in which the loader would search them.
  const std::vector<program_file>& files() const { return files_; }
  // The named files that cannot be read, each with its cause.
  const std::vector<std::string>& unjudged() const { return unjudged_; }
  // The needed libraries that were not found, or cannot be read.
  const std::vector<gap>& gaps() const { return gaps_; }
  // The files that a verdict would come from, and what stands in its way. Empty if there is nothing to say.
  std::vector<std::string> what_counts() const;

 private:
  struct entry {
    const input_file* input;
    library_needs needs;
    bool named;
    bool listed = false;
  };

  entry& open(const file_location& location, bool named);
  void open_named(const file_location& location, const std::string& context);
  entry* find_library(const std::string& name, const entry& needed_by,
                      const std::vector<std::string>& inherited, const entry& root);
  void list_with_libraries(entry& root, bool at_start);

  const collection* nearby_;
  std::deque<input_file> inputs_;
  std::deque<entry> entries_;
  std::map<std::string, entry*> by_identity_;
  std::map<std::string, entry*> by_name_;
  std::vector<program_file> files_;
  std::vector<std::string> unjudged_;
  std::vector<gap> gaps_;
};

}  // namespace cuconst::tool
