// Which variables are worth a closer look. One that passes none of these tests reaches no rule, and its
// modules are never unpacked.
#include <map>
#include <set>

#include "tool/facts/examined_copy.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

bool writes_own_copy_alone(const placeholder_use& use) {
  return use.kind != host_action::read && use.route != host_route::library &&
         use.route != host_route::unknown;
}

}  // namespace

// Whether the host writes several copies one by one, and debug information does not show them to be
// unrelated.
bool is_written_by_hand(const std::vector<examined_copy>& copies) {
  const auto is_upload = [](const placeholder_use& use) {
    return use.kind == host_action::write && writes_own_copy_alone(use);
  };
  std::map<std::uint64_t, std::vector<registered_copy>> by_size;
  for (const examined_copy& each : copies) {
    if (!each.facts.is_shared_by_repair() && any(each.host_uses, is_upload))
      by_size[each.facts.size].push_back(each.origin);
  }
  for (const auto& [size, written] : by_size) {
    if (written.size() < 2) continue;
    std::set<std::pair<std::string, int>> places;
    for (const registered_copy& each : written) {
      const source_line place = each.binary->declaration_of(each).place;
      if (place.file.empty() || each.variable->was_extern) return true;
      if (!places.emplace(base_name(place.file), place.line).second) return true;
    }
  }
  return false;
}

// Marks the copies that no code is seen to write, although a sibling is written, and whose address goes out
// of sight: the host lets it go, or another variable starts with it. Returns whether there are any.
//
// Where the code of every file hands its own placeholder on, that is a registry of the program's own. But a
// table in a header is in every file's data, whether or not that file ever looks at it.
bool mark_copies_in_doubt(std::vector<examined_copy>& copies) {
  const auto is_in_table = [](const placeholder_use& use) { return use.code == 0; };
  std::set<std::uint64_t> written_sizes;
  std::map<std::uint64_t, int> in_tables;  // by size
  for (const examined_copy& each : copies) {
    if (each.host_does(host_action::write)) written_sizes.insert(each.facts.size);
    in_tables[each.facts.size] += any(each.host_uses, is_in_table) ? 1 : 0;
  }
  for (examined_copy& each : copies) {
    copy& facts = each.facts;
    if (facts.upload == upload_doubt::lost_address) facts.upload = upload_doubt::none;
    if (facts.is_shared() || facts.is_shared_by_repair() || facts.read_only) continue;
    if (each.host_does(host_action::write) || each.kernel_writes(false)) continue;
    const bool is_out_of_sight = each.host_does(host_action::escape) || each.is_pointed_to;
    const bool is_lost = (is_out_of_sight && written_sizes.count(facts.size) != 0) ||
                         (any(each.host_uses, is_in_table) && in_tables[facts.size] > 1);
    if (is_lost) facts.upload = upload_doubt::lost_address;
  }
  return any(copies,
             [](const examined_copy& each) { return each.facts.upload == upload_doubt::lost_address; });
}

// The next three functions say whether any rule could report the variable. This one is for the rules that
// need no more than the host side to suspect it.
bool is_suspect_by_itself(const std::vector<examined_copy>& copies) {
  const examined_copy& first = copies[0];
  const bool is_shared =
      copies.size() > 1 && any(copies, [](const auto& each) { return each.facts.is_shared(); });
  // Only debug information shows a pointer to a function inside a struct.
  if (is_shared && first.facts.size % sizeof(void*) == 0 &&
      first.origin.binary->declaration_of(first.origin).holds_function_pointer.value_or(false)) {
    return true;
  }
  return any(copies, [&](const examined_copy& each) {
    const copy& facts = each.facts;
    if (!facts.is_backed() || facts.size != first.facts.size || !each.mistakes.empty()) return true;
    if (facts.upload == upload_doubt::uncalled) return true;
    if (!is_shared || !facts.is_shared()) return false;
    const bool kernels_can_write = facts.has_storage() && !facts.constant;
    return kernels_can_write || facts.holds_code == answer::yes || !facts.by_macro.doubt.empty() ||
           any(each.host_uses, writes_own_copy_alone);
  });
}

// Whether the host side alone leaves room for a `split` or an `unwritten` finding.
bool host_leaves_doubt(const std::vector<examined_copy>& copies) {
  const bool one_is_written = any(copies, [](const examined_copy& each) { return each.host_may_write(); });
  return any(copies, [&](const examined_copy& each) {
    const copy& facts = each.facts;
    if (each.may_be_uploaded() || facts.unseen == unseen_users::anyone || !facts.has_storage()) return false;
    if (facts.read_only) return one_is_written || facts.was_extern;
    return facts.constant || copies.size() > 1;
  });
}

// The same once the kernels' uses are known.
bool kernels_leave_doubt(const std::vector<examined_copy>& copies) {
  const bool one_is_written = any(
      copies, [](const examined_copy& each) { return each.host_may_write() || each.kernel_writes(true); });
  const bool host_writes_one =
      any(copies, [](const examined_copy& each) { return each.host_does(host_action::write); });
  const auto is_updated = [](const examined_copy& each) { return each.kernel_writes(false); };
  const bool kernels_write_several = std::count_if(copies.begin(), copies.end(), is_updated) > 1;
  return any(copies, [&](const examined_copy& each) {
    if (each.may_be_uploaded()) return false;
    if (is_updated(each)) return host_writes_one || kernels_write_several;
    if (each.facts.lacks_ptx() && one_is_written) return true;
    return each.is_used() &&
           (one_is_written || (each.facts.initial == 0 && (each.facts.constant || each.facts.was_extern)));
  });
}

}  // namespace cuconst::tool
