// Sorts the macros of a program into variables. The library joins copies by this, and the checker judges by
// it.
#pragma once

#include <unordered_map>
#include <vector>

#include "identity.hpp"

namespace cuconst {
namespace names CUCONST_DETAIL_HIDDEN {

// A group is a variable. They are numbered from 0, in the order in which they begin.
class grouping {
 public:
  static constexpr std::size_t none = ~std::size_t{0};

  struct verdict {
    std::size_t group;
    std::string doubt;  // if the copy may or may not belong there: what to tell the user
  };

  // The copy goes to `unless_sure` if that is given and no earlier macro is surely its own.
  verdict add(const origin& next, std::size_t unless_sure = none);

  // Begins a group that no macro has made.
  std::size_t begin_group();

  // A group that has lost all its copies may come back from a changed header, as a rebuilt plug-in does.
  void set_loaded(std::size_t group, bool is_loaded) { is_loaded_[group] = is_loaded ? 1 : 0; }

  // The groups that have this qualified name, in any macro's spelling.
  std::vector<std::size_t> named(std::string_view name) const;

 private:
  struct member {
    origin from;
    std::size_t group;
    std::size_t next_namesake = none;
    std::size_t successor = none;  // the macro that came after it last time
  };

  std::size_t first_spelled(const std::string& spelling) const;
  std::size_t repeat_of(const origin& next) const;
  void append(const std::string& spelling, const member& added);
  void note_turn(std::size_t index);

  std::vector<member> members_;  // the distinct macros that are not in doubt, once for each spelling
  std::unordered_map<std::string, std::size_t> by_spelling_;  // the first of each list of namesakes
  std::size_t last_ = none;                                   // the member that was added or repeated last
  std::string is_loaded_;                                     // a flag for each group
};

}  // namespace CUCONST_DETAIL_HIDDEN
}  // namespace cuconst
