// A `static` in an inline device function has a copy in each module, like a variable in a header. Only the
// device code can show that there is one.
//
// Unpacking all of a large library would take several times as long as the rest of the check, for a rare
// fault. So there is an allowance, and what exceeds it is left out and counted. A cubin that is not
// compressed, which is nvcc's default, costs next to nothing to search.
#include "tool/facts/binary.hpp"

#include <set>

#include "names/names.hpp"
#include "tool/device/cubin.hpp"
#include "tool/device/fatbin.hpp"

namespace cuconst::tool {
namespace {

constexpr std::uint64_t unpacking_allowance = 2 << 20;

using module_place = std::pair<binary*, std::size_t>;

struct searched_module {
  module_place place;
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

std::vector<std::string> statics_in(const fatbin_entry& entry) {
  std::string buffer;
  const bytes content = unpack(entry, buffer);
  std::vector<std::string> names;
  if (entry.kind == fatbin_entry::cubin) {
    for (const std::string_view name : function_statics_in_cubin(content)) names.emplace_back(name);
  } else if (content.text().find(" _ZZ") != std::string_view::npos) {
    for (const device_variable& each : read_ptx(content.string_at(0)).variables) {
      const bool is_table = each.initial_hash() != 0 && each.size > largest_changing_static;
      if (!each.constant && !is_table && is_function_static(each.name)) names.push_back(each.name);
    }
  }
  return names;
}

}  // namespace

function_statics find_function_statics(std::deque<binary>& binaries) {
  const std::vector<searched_module> modules = modules_with_kernels(binaries);
  if (modules.size() < 2) return {};
  std::uint64_t packed = 0;
  for (const searched_module& each : modules)
    packed += is_compressed(each.entry) ? each.entry.unpacked_size : 0;

  std::set<module_place> left_out;
  std::map<std::string, std::vector<std::pair<const searched_module*, std::string>>> by_name;
  for (const searched_module& each : modules) {
    try {
      if (packed > unpacking_allowance && is_compressed(each.entry)) {
        left_out.insert(each.place);
        continue;
      }
      for (const std::string& name : statics_in(each.entry))
        by_name[names::printed(name)].emplace_back(&each, name);
    } catch (const error&) {
      left_out.insert(each.place);
    }
  }

  function_statics result;
  std::set<module_place> paid_for;
  std::uint64_t spent = 0;
  for (const auto& [name, homes] : by_name) {
    if (homes.size() < 2) continue;
    std::uint64_t cost = 0;
    for (const auto& [module, device_name] : homes) {
      const bool is_free = paid_for.count(module->place) != 0 ||
                           module->place.first->device().is_unpacked(module->place.second);
      cost += is_free ? 0 : module->ptx_size;
    }
    const bool is_affordable = spent + cost <= unpacking_allowance;
    spent += is_affordable ? cost : 0;
    for (const auto& [module, device_name] : homes) {
      (is_affordable ? paid_for : left_out).insert(module->place);
      const auto [owner, index] = module->place;
      if (is_affordable) result.copies[name].push_back({owner, index, owner->keep(device_name)});
    }
  }
  result.modules_left_out = left_out.size();
  return result;
}

}  // namespace cuconst::tool
