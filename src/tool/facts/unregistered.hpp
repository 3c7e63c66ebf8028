// The copies that the host never registers, and that only the device code shows:
//
//   - A `static` in an inline device function has a copy in each module, like a variable in a header.
//   - So has an inline variable or an instance of a variable template. But clang registers it only in the
//     files whose host code names it.
//
// Unpacking all of a large library would take several times as long as the rest of the check, for a rare
// fault. So there is an allowance, and what exceeds it is left out and counted. A cubin that is not
// compressed, which is nvcc's default, costs next to nothing to search.
#pragma once

#include <set>

#include "tool/facts/binary.hpp"

namespace cuconst::tool {

constexpr std::uint64_t unpacking_allowance = 2 << 20;

class unregistered_copies {
 public:
  explicit unregistered_copies(std::deque<binary>& binaries);

  // Adds those that are siblings of a variable's registered copies.
  void add_siblings(const std::string& name, std::vector<registered_copy>& to) const;

  // By printed name; those that have several copies. What has been unpacked already does not count against
  // the allowance, so ask last.
  std::map<std::string, std::vector<registered_copy>> function_statics();

  // Because they would take too long.
  std::size_t modules_left_out() const { return left_out_.size(); }

 private:
  using module_place = std::pair<binary*, std::size_t>;

  struct sighting {
    module_place place;
    std::string device_name;
    std::uint64_t cost;  // what judging its module would unpack
  };

  std::map<std::string, std::vector<sighting>> statics_;  // by printed name
  std::map<std::string, std::vector<sighting>> others_;   // likewise
  std::set<module_place> left_out_;
};

}  // namespace cuconst::tool
