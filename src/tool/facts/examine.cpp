// The steps are: the host's uses, less those in code that cannot run; the kernels' uses; and last the names
// and lines that a report needs, which come from DWARF. The filter is asked after the first and the second.
#include "tool/facts/examine.hpp"

#include <map>
#include <set>

#include "tool/device/device_names.hpp"
#include "tool/facts/joining.hpp"
#include "tool/facts/shared_headers.hpp"
#include "tool/facts/unread_uploads.hpp"

namespace cuconst::tool {
namespace {

template <class Step>
void for_each_copy(std::vector<examined_copy>& copies, Step step) {
  for (examined_copy& each : copies) in_file(each.origin.binary->name(), [&] { step(each); });
}

bool is_kept_address(const placeholder_use& use) {
  return use.kind == host_action::escape && use.route == host_route::device_address;
}

void follow_kept_addresses(const std::vector<registered_copy>& copies) {
  for (const registered_copy& each : copies) {
    host_code& host = each.binary->host();
    if (any(host.uses_of(each.variable->placeholder), is_kept_address)) host.follow_kept_addresses();
  }
}

void follow_hand_over(const placeholder_use& use, unwrapped_files& unwrapped, examined_copy& to) {
  if (!to.origin.binary->host().can_run(use.code)) return;
  const unwrapped_files::outcome* found = unwrapped.after(use.handed);
  if (found == nullptr || !found->may_write) return;
  const host_route route = use.handed.is_device_address ? host_route::device_address : host_route::symbol;
  to.unwrapped_writes.push_back(
      {{found->writes ? host_action::write : host_action::escape, use.code, route}, found->file});
}

void add_host_uses(examined_copy& to, unwrapped_files& unwrapped) {
  copy& facts = to.facts;
  for (const placeholder_use& use : to.origin.binary->host().uses_of(to.origin.variable->placeholder)) {
    // Host code can read a const table's placeholder in place, so taking its address hints at no write.
    if (facts.read_only && use.kind == host_action::escape) continue;
    if (!use.is_hand_over()) {
      (use.reaches_copy() ? to.host_uses : to.mistakes).push_back(use);
    } else if (facts.is_shared()) {
      follow_hand_over(use, unwrapped, to);
    }
  }
}

// A kernel can write through the device address of a __device__ variable, though not of a constant.
void mark_lent_addresses(std::vector<examined_copy>& copies, unwrapped_files& unwrapped) {
  const bool is_constant =
      any(copies, [](const examined_copy& each) { return each.facts.has_storage() && each.facts.constant; });
  for (examined_copy& each : copies) {
    each.facts.by_macro.is_lent = each.facts.is_shared() && any(each.host_uses, is_kept_address) &&
                                  (!is_constant || unwrapped.may_exist());
  }
}

examined_copy from_registration(const registered_copy& origin, sharing by_macro, const surroundings& around,
                                variable& of) {
  binary& owner = *origin.binary;
  copy& facts = of.copies.emplace_back(owner.facts_of(origin));
  examined_copy result{origin, facts};
  facts.by_macro = std::move(by_macro);
  if (origin.variable->far) {
    facts.unseen = unseen_users::anyone;
  } else if (around.reachable_from_elsewhere(origin)) {
    facts.unseen = unseen_users::other_files;
  }
  if (facts.is_repaired() && around.is_named_to_repair && facts.is_registered()) {
    facts.repair = repair_state::shared;
  }
  in_file(owner.name(), [&] { owner.add_link_facts(origin, facts); });
  add_host_uses(result, around.unwrapped);
  return result;
}

void drop_dead_host_uses(examined_copy& each) {
  host_code& host = each.origin.binary->host();
  erase_if(each.host_uses, [&](const placeholder_use& use) {
    if (host.can_run(use.code)) return false;
    each.facts.idle_writer |= use.kind != host_action::read && !host.has_symbols();
    return true;
  });
  const auto is_called_upload = [&](const placeholder_use& use) {
    return use.kind != host_action::read && host.liveness_of(use.code) != liveness::external;
  };
  const bool has_all_callers = host.is_linked() && !each.facts.is_shared() && !each.facts.is_open();
  if (has_all_callers && each.host_does(host_action::write) && !any(each.host_uses, is_called_upload)) {
    each.facts.upload = upload_doubt::uncalled;
  }
}

// To tell which code runs costs a search of it all. For a lone copy that pays only in a whole program.
bool may_have_uncalled_upload(const examined_copy& each) {
  const host_code& host = each.origin.binary->host();
  return each.facts.constant && !each.facts.is_shared() && each.host_does(host_action::write) &&
         host.is_linked() && host.has_main();
}

// A function with external linkage may be there for another program's sake. But where a sibling's upload is
// called, this program does set the variable, and this copy's upload is as good as dead.
void drop_forgotten_uploads(std::vector<examined_copy>& copies) {
  std::set<std::uint64_t> uploaded_sizes;
  for (const examined_copy& each : copies) {
    if (each.facts.upload != upload_doubt::uncalled && each.host_does(host_action::write))
      uploaded_sizes.insert(each.facts.size);
  }
  for (examined_copy& each : copies) {
    if (each.facts.upload != upload_doubt::uncalled || uploaded_sizes.count(each.facts.size) == 0) continue;
    erase_if(each.host_uses, [](const placeholder_use& use) { return use.kind != host_action::read; });
    each.facts.idle_writer = true;
  }
}

// The order of the calls in the code stands in for the order in which they run.
bool is_read_and_then_written(const examined_copy& each) {
  const host_code& host = each.origin.binary->host();
  std::map<const address_range*, std::uint64_t> last_writes;  // by function
  for (const placeholder_use& use : each.host_uses) {
    if (use.kind != host_action::write) continue;
    std::uint64_t& last = last_writes[host.function_at(use.code)];
    last = std::max(last, use.code);
  }
  return any(each.host_uses, [&](const placeholder_use& use) {
    return use.kind == host_action::read && use.code < last_writes[host.function_at(use.code)];
  });
}

// A write reaches all the copies that are joined. So may what goes out of sight.
void spread_shared_uses(std::vector<examined_copy>& copies) {
  std::set<int> written;
  std::set<int> read;
  std::set<int> surely_read;
  for (const examined_copy& each : copies) {
    const int group = each.facts.by_macro.group;
    if (group == 0) continue;
    if (each.facts.is_open()) written.insert(group);
    for (const placeholder_use& use : each.host_uses) {
      if (use.kind != host_action::read) written.insert(group);
      if (use.route != host_route::library && use.route != host_route::unknown) continue;
      if (use.kind != host_action::write) read.insert(group);
      if (use.kind == host_action::read) surely_read.insert(group);
    }
  }
  for (examined_copy& each : copies) {
    sharing& by_macro = each.facts.by_macro;
    by_macro.is_written = written.count(by_macro.group) != 0;
    if (read.count(by_macro.group) != 0) by_macro.is_read = answer::maybe;
    if (surely_read.count(by_macro.group) != 0) by_macro.is_read = answer::yes;
    by_macro.is_passed_on = by_macro.is_written && is_read_and_then_written(each);
  }
}

void add_device_uses(examined_copy& each) {
  if (!each.facts.has_storage()) return;
  each.origin.binary->add_device_facts(each.origin, each.facts);
  device_facts& device = each.origin.binary->device();
  const device_copy& found = device.copy(each.origin.module, each.origin.variable->name);
  each.facts.is_pointed_to = found.pointed_to && device.module(each.origin.module).uses_stored_addresses;
  each.device_uses = found.uses;
  if (each.facts.is_backed()) return;
  erase_if(each.device_uses, [&](const device_use& use) { return !device.link_kept(*use.kernel); });
}

// Marks the copies that no code is seen to write, although a sibling is written, and whose address goes out
// of sight: the host lets it go, or another variable starts with it.
//
// Where the code of every file hands its own placeholder on, that is a registry of the program's own. But a
// table in a header is in every file's data, whether or not that file ever looks at it.
void mark_lost_addresses(std::vector<examined_copy>& copies) {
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
    if (each.host_does(host_action::write) || each.kernel_writes()) continue;
    const bool is_out_of_sight = each.host_does(host_action::escape) || facts.is_pointed_to;
    const bool is_lost = (is_out_of_sight && written_sizes.count(facts.size) != 0) ||
                         (any(each.host_uses, is_in_table) && in_tables[facts.size] > 1);
    if (is_lost) facts.upload = upload_doubt::lost_address;
  }
}

// Names and lines are costly, so the filter gets parties without them. A kernel then has its device name.
enum class naming { skipped, looked_up };

void add_names(const examined_copy& each, const placeholder_use& use, party& to) {
  binary& owner = *each.origin.binary;
  to.at = owner.place_of(owner.host().line_of(use.code));
  const address_range* function = owner.host().function_at(use.code);
  if (function == nullptr) return;
  to.function = owner.host().function_name_at(use.code);
  if (each.facts.has_storage() && owner.modules()[each.origin.module].unoptimised)
    to.function_size = function->size;
}

party party_of(const examined_copy& each, const placeholder_use& use, naming names) {
  party who = host_party(each.facts, {});
  who.certain = use.kind != host_action::escape;
  who.route = use.route;
  who.keeps_address = use.is_kept;
  if (names == naming::looked_up) add_names(each, use, who);
  return who;
}

void add_kernel(const device_use& use, binary& owner, naming names, copy& to) {
  party who;
  who.kernel = *use.kernel;
  if (names == naming::looked_up) {
    who.kernel = kernel_name(*use.kernel);
    who.source = owner.source_of(use.module);
    who.binary = owner.host().file_of(owner.modules()[use.module]);
  }
  who.idle = use.idle;
  who.certain = use.access.reads && !use.doubtful;
  who.through_pointer = who.certain && use.through_pointer.reads;
  if (!to.constant && !use.loads && !use.access.unknown)
    who.reads_by = use.access.uses_atomic_result ? read_form::atomic : read_form::unused_atomic;
  if (use.access.reads || use.access.unknown) to.readers.push_back(who);
  who.certain = use.access.writes && !use.doubtful;
  who.through_pointer = who.certain && use.through_pointer.writes;
  if (!to.constant && !to.read_only && (use.access.writes || use.access.unknown)) to.writers.push_back(who);
}

std::vector<party>& list_for(host_action kind, copy& in) {
  switch (kind) {
    case host_action::read:
      return in.readers;
    case host_action::write:
    case host_action::escape:
      return in.writers;
    case host_action::load:
      return in.mistakes.loads;
    case host_action::launch:
      return in.mistakes.launches;
    case host_action::pointer_as_symbol:
      return in.mistakes.pointers;
    default:
      return in.mistakes.stores;
  }
}

// Turns the uses that are known so far into the copy's readers, writers and mistakes.
void list_parties(examined_copy& each, naming names) {
  copy& facts = each.facts;
  facts.readers.clear();
  facts.writers.clear();
  facts.mistakes = {};
  for (const std::vector<placeholder_use>* uses : {&each.host_uses, &each.mistakes}) {
    for (const placeholder_use& use : *uses) {
      list_for(use.kind, facts).push_back(party_of(each, use, names));
      facts.mistakes.allocates |= use.kind == host_action::allocation;
    }
  }
  for (const auto& [use, file] : each.unwrapped_writes)
    facts.writers.emplace_back(party_of(each, use, names)).unwrapped_file = file;
  for (const device_use& use : each.device_uses) add_kernel(use, *each.origin.binary, names, facts);
}

void describe_in_full(examined_copy& each) {
  each.origin.binary->add_origin(each.origin, each.facts);
  list_parties(each, naming::looked_up);
}

// With no placeholder, a copy has no debug information. Its name has linkage, and so has one declaration.
void declare_unregistered(std::vector<examined_copy>& copies) {
  std::map<std::string_view, copy*> by_device_name;
  for (const examined_copy& each : copies) {
    if (each.facts.is_registered()) by_device_name.emplace(each.origin.variable->name, &each.facts);
  }
  for (examined_copy& each : copies) {
    const auto twin = by_device_name.find(each.origin.variable->name);
    if (each.facts.storage != storage_kind::unregistered || twin == by_device_name.end()) continue;
    each.facts.has_linkage = twin->second->has_linkage = true;
    each.facts.declaration = twin->second->declaration;
    each.facts.read_only = twin->second->read_only;
    each.facts.header_has_macro = twin->second->header_has_macro;
  }
}

// Only debug information shows a pointer to a function inside a struct. That is a fault in a shared variable
// alone, so only there is it worth reading before the filter is asked.
void look_for_function_pointer(std::vector<examined_copy>& copies) {
  examined_copy& first = copies[0];
  const bool is_shared = any(copies, [](const examined_copy& each) { return each.facts.is_shared(); });
  if (copies.size() < 2 || !is_shared || first.facts.size % sizeof(void*) != 0) return;
  const declaration declared = first.origin.binary->declaration_of(first.origin);
  if (declared.holds_function_pointer.value_or(false)) first.facts.holds_code = answer::yes;
}

// Whether the host writes several copies one by one, and debug information does not show them to be
// unrelated.
bool is_written_by_hand(const std::vector<examined_copy>& copies) {
  std::map<std::uint64_t, std::vector<registered_copy>> by_size;
  for (const examined_copy& each : copies) {
    if (!each.facts.is_shared() && !each.facts.is_shared_by_repair() && each.host_does(host_action::write))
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

// A static in a .cu file is that file's alone, and the macros keep clang from dropping any.
bool may_lack_copies(const std::vector<examined_copy>& copies, const surroundings& around) {
  const auto is_written_static_of_header = [](const examined_copy& each) {
    if (each.facts.is_shared() || !each.facts.has_storage()) return false;
    if (!is_clang_static(each.origin.variable->name) || !each.host_may_write()) return false;
    binary& owner = *each.origin.binary;
    return base_name(owner.declaration_of(each.origin).place.file) != owner.source_of(each.origin.module);
  };
  return copies.size() < around.modules_with_kernels && any(copies, is_written_static_of_header);
}

}  // namespace

examination examine(const std::string& name, const std::vector<registered_copy>& registered,
                    const surroundings& around, variable_filter wanted) {
  if (registered.size() > 1) follow_kept_addresses(registered);
  std::vector<sharing> by_macro = join_copies(name, registered, around.is_named_to_repair);
  variable found{name, {}};
  found.copies.reserve(registered.size());  // each examined copy refers to its element
  std::vector<examined_copy> copies;
  copies.reserve(registered.size());
  for (const registered_copy& origin : registered) {
    copies.push_back(from_registration(origin, std::move(by_macro[copies.size()]), around, found));
  }
  if (copies.size() > 1 || may_have_uncalled_upload(copies[0])) for_each_copy(copies, drop_dead_host_uses);
  drop_forgotten_uploads(copies);
  spread_shared_uses(copies);
  mark_lent_addresses(copies, around.unwrapped);
  for (examined_copy& each : copies) {
    if (!each.mistakes.empty()) keep_real_mistakes(each);
  }

  look_for_function_pointer(copies);
  found.may_lack_copies = may_lack_copies(copies, around);
  examination result;
  result.written_by_hand = is_written_by_hand(copies);
  if (result.written_by_hand) around.uploads.mark(copies);
  around.headers.compare(copies);

  const auto passes_filter = [&] {
    if (wanted == everything) return true;
    for (examined_copy& each : copies) list_parties(each, naming::skipped);
    return wanted(found);
  };
  found.knows_kernels = false;
  mark_lost_addresses(copies);
  if (!passes_filter()) return result;

  for_each_copy(copies, add_device_uses);
  found.knows_kernels = true;
  mark_lost_addresses(copies);
  if (!passes_filter()) return result;

  doubt_kernel_uses(copies);
  for_each_copy(copies, describe_in_full);
  declare_unregistered(copies);
  result.facts = std::move(found);
  return result;
}

}  // namespace cuconst::tool
