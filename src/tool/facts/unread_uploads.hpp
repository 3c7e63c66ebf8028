// Where the host writes several copies one by one, it finds those that nothing reads:
//
//   reader.cu:  uploads a default, and its kernel reads it
//   main.cu:    uploads the user's value                      this copy is unread
//
// Right programs have such copies too, when every file uploads the header's variables in one way, whether it
// needs them or not. So a copy is passed over if its upload looks like a sibling's, or stands beside one that
// is of use.
//
// Most such variables are right, so their device code is read only within an allowance. What exceeds it stays
// under the note on copies that are written one by one.
#pragma once

#include <map>
#include <set>

#include "tool/facts/examine.hpp"

namespace cuconst::tool {

class unread_uploads {
 public:
  // Sets `upload_doubt::unread`.
  void mark(std::vector<examined_copy>& copies);

 private:
  using module_place = std::pair<const binary*, std::size_t>;

  bool is_unread(const examined_copy& each);
  bool can_afford(binary& owner, std::size_t module);
  // The functions that upload some variable which the module's kernels use.
  const std::set<const address_range*>& useful_setters(binary& owner, std::size_t module);

  std::uint64_t spent_ = 0;
  std::map<module_place, bool> affordable_;
  std::map<module_place, std::set<const address_range*>> useful_setters_;
};

}  // namespace cuconst::tool
