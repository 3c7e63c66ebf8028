// Searches the symbols of each module's quickest entry.
#include "tool/facts/unregistered.hpp"

#include "names/names.hpp"
#include "tool/device/cubin.hpp"
#include "tool/device/device_names.hpp"
#include "tool/device/fatbin.hpp"

namespace cuconst::tool {
namespace {

struct searched_module {
  std::pair<binary*, std::size_t> place;
  fatbin_entry entry;      // the quickest to search
  std::uint64_t ptx_size;  // what judging it would unpack
};

std::vector<searched_module> modules_with_kernels(std::deque<binary>& binaries) {
  std::vector<searched_module> found;
  for (binary& owner : binaries) {
    for (std::size_t index = 0; index < owner.modules().size(); ++index) {
      // The device link makes one variable of an inline function's static.
      const registered_module& module = owner.modules()[index];
      if (module.kernels.empty() || module.relocatable) continue;
      const std::vector<fatbin_entry> entries = fatbin_entries(module.container);
      const fatbin_entry* cubin = newest_entry(entries, fatbin_entry::cubin);
      const fatbin_entry* ptx = newest_entry(entries, fatbin_entry::ptx);
      if (cubin == nullptr && ptx == nullptr) continue;
      found.push_back({{&owner, index},
                       *(cubin != nullptr ? cubin : ptx),
                       (ptx != nullptr ? ptx : cubin)->unpacked_size});
    }
  }
  return found;
}

// Its statics that may change, and those of its other variables that pass the test.
std::vector<std::string> variables_in(const fatbin_entry& entry,
                                      const std::function<bool(std::string_view)>& is_wanted) {
  std::string buffer;
  const bytes content = unpack(entry, buffer);
  std::vector<std::string> names;
  const auto mentions = [&](std::string_view word) { return content.text().find(word) != word.npos; };
  if (entry.kind == fatbin_entry::cubin) {
    for (const std::string_view name : variables_in_cubin(content, is_wanted)) names.emplace_back(name);
  } else if (mentions(" _ZZ") || mentions(".weak .global") || mentions(".weak .const")) {
    for (const device_variable& each : read_ptx(content.string_at(0)).variables) {
      const bool is_table = each.initial_hash() != 0 && each.size > largest_changing_static;
      if (is_function_static(each.name) ? !each.constant && !is_table : is_wanted(each.name))
        names.push_back(each.name);
    }
  }
  return names;
}

// The device names of the variables that host code uses. A static's name means another one in each file.
std::unordered_set<std::string_view> names_in_use(std::deque<binary>& binaries) {
  std::unordered_set<std::string_view> names;
  for (binary& owner : binaries) {
    for (const registered_module& module : owner.modules()) {
      for (const registered_variable& each : module.variables) {
        if (!owner.host().uses_of(each.placeholder).empty() && !is_clang_static(each.name))
          names.insert(each.name);
      }
    }
  }
  return names;
}

}  // namespace

unregistered_copies::unregistered_copies(std::deque<binary>& binaries) {
  const std::vector<searched_module> modules = modules_with_kernels(binaries);
  const std::unordered_set<std::string_view> in_use = names_in_use(binaries);
  std::size_t module_count = 0;
  for (const binary& owner : binaries) module_count += owner.modules().size();
  if (module_count < 2 || (modules.size() < 2 && in_use.empty())) return;
  std::uint64_t packed = 0;
  for (const searched_module& each : modules)
    packed += is_compressed(each.entry) ? each.entry.unpacked_size : 0;

  for (const searched_module& each : modules) {
    if (packed > unpacking_allowance && is_compressed(each.entry)) {
      left_out_.insert(each.place);
      continue;
    }
    const registered_module& module = each.place.first->modules()[each.place.second];
    std::unordered_set<std::string_view> registered;
    for (const auto* variables : {&module.variables, &module.managed}) {
      for (const registered_variable& variable : *variables) registered.insert(variable.name);
    }
    const auto is_wanted = [&](std::string_view name) {
      return in_use.count(name) != 0 && registered.count(name) == 0;
    };
    try {
      for (const std::string& name : variables_in(each.entry, is_wanted)) {
        (is_function_static(name) ? statics_ : others_)[names::printed(name)].push_back(
            {each.place, name, each.ptx_size});
      }
    } catch (const error&) {
      left_out_.insert(each.place);
    }
  }
  // One module's statics have no siblings.
  if (modules.size() < 2) left_out_.clear();
}

void unregistered_copies::add_siblings(const std::string& name, std::vector<registered_copy>& to) const {
  const auto found = others_.find(name);
  if (found == others_.end()) return;
  for (const sighting& each : found->second) {
    binary& owner = *each.place.first;
    const std::size_t module = each.place.second;
    in_file(owner.name(), [&] {
      const device_copy& code = owner.device().copy(module, each.device_name);
      if (code.defined)
        to.push_back({&owner, module, owner.keep(each.device_name, 0, code.size, code.constant)});
    });
  }
}

std::map<std::string, std::vector<registered_copy>> unregistered_copies::function_statics() {
  std::map<std::string, std::vector<registered_copy>> result;
  std::set<module_place> paid_for;
  std::uint64_t spent = 0;
  for (const auto& [name, homes] : statics_) {
    if (homes.size() < 2) continue;
    std::uint64_t cost = 0;
    for (const sighting& each : homes) {
      const bool is_free =
          paid_for.count(each.place) != 0 || each.place.first->device().is_unpacked(each.place.second);
      cost += is_free ? 0 : each.cost;
    }
    const bool is_affordable = spent + cost <= unpacking_allowance;
    spent += is_affordable ? cost : 0;
    for (const sighting& each : homes) {
      (is_affordable ? paid_for : left_out_).insert(each.place);
      const auto [owner, index] = each.place;
      if (is_affordable) result[name].push_back({owner, index, owner->keep(each.device_name)});
    }
  }
  return result;
}

}  // namespace cuconst::tool
