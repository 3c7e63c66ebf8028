// Device addresses are unique in a process, so one map serves all contexts. A CUDA 12 runtime looks up every
// variable of a module that it loads, so the module's code is read only when a write comes near one of them.
#include "tool/observer/tracker.hpp"

#include <algorithm>
#include <utility>

namespace cuconst::tool::observer {
namespace {

template <class Map, class Test>
void erase_where(Map& map, Test goes) {
  for (auto each = map.begin(); each != map.end();)
    each = goes(each->second) ? map.erase(each) : std::next(each);
}

}  // namespace

void tracker::load(handle library, std::unique_ptr<module_image> code, handle owner) {
  unload(library);
  if (!code) return;
  ++log_.totals().modules;
  loaded_module& added = libraries_[library];
  added.code = std::move(code);
  added.owner = owner_of_variables(owner);
  modules_[library] = {&added, added.owner};
}

void tracker::unload(handle library) {
  ++revision_;
  const auto found = libraries_.find(library);
  if (found == libraries_.end()) return;
  modules_.erase(library);
  if (found->second.used) {
    const module_image* gone = found->second.code.get();
    erase_where(modules_, [&](const auto& each) { return each.target == &found->second; });
    erase_where(kernels_, [&](const auto& each) { return each.target->module == gone; });
    erase_where(exposed_, [&](const location* each) { return each->module == gone; });
    erase_where(locations_, [&](const location& each) { return each.module == gone; });
    for (auto& [owner, each] : contexts_) each.unload(*gone);
  }
  libraries_.erase(found);
}

void tracker::name_module(handle instance, handle library, handle owner) {
  const auto found = libraries_.find(library);
  if (found == libraries_.end()) return;
  found->second.used = true;
  modules_[instance] = {&found->second, owner_of_variables(owner)};
}

void tracker::name_kernel(handle function, handle of_module, const char* name, handle owner) {
  ++revision_;
  const auto found = modules_.find(of_module);
  if (found == modules_.end()) {
    kernels_.erase(function);
    return;
  }
  loaded_module& module = *found->second.target;
  module.used = true;
  const kernel& named = module.kernels.try_emplace(name, kernel{module.code.get(), name}).first->second;
  kernels_[function] = {&named, owner_of_variables(owner)};
}

void tracker::name_function(handle function, handle of_kernel, handle owner) {
  ++revision_;
  const auto found = kernels_.find(of_kernel);
  if (found != kernels_.end()) kernels_[function] = {found->second.target, owner_of_variables(owner)};
}

handle tracker::context_of_function(handle function) const {
  const auto found = kernels_.find(function);
  return found != kernels_.end() ? found->second.owner : nullptr;
}

void tracker::locate(handle in, handle of_module, const char* name, std::uint64_t address,
                     std::uint64_t size) {
  const auto found = modules_.find(of_module);
  if (found == modules_.end() || locations_.count(address) != 0) return;
  ++revision_;
  loaded_module& module = *found->second.target;
  module.used = true;
  locations_.emplace(address, location{module.owner != nullptr ? module.owner : owner_of_variables(in),
                                       module.code.get(), name, size});
  if (module.code->is_loaded_by_hand()) expose(address);
}

handle tracker::owner_of_variables(handle in) const {
  const auto found = green_contexts_.find(in);
  return found != green_contexts_.end() ? found->second : in;
}

void tracker::share_variables(handle green, handle primary) { green_contexts_[green] = primary; }

context& tracker::context_of(handle owner) {
  const auto found = contexts_.find(owner);
  if (found != contexts_.end()) return found->second;
  return contexts_.try_emplace(owner, log_, values_, devices_[owner]).first->second;
}

void tracker::end_context(handle gone, stack_recorder& stacks) {
  ++revision_;
  if (gone == nullptr || green_contexts_.erase(gone) != 0) return;
  context_of(gone).end(stacks);
  const auto owned = [&](const auto& each) { return each.owner == gone; };
  erase_where(modules_, owned);
  erase_where(kernels_, owned);
  erase_where(exposed_, [&](const location* each) { return owned(*each); });
  erase_where(locations_, owned);
  contexts_.erase(gone);
  std::vector<handle> modules;
  for (const auto& [id, each] : libraries_) {
    if (owned(each)) modules.push_back(id);
  }
  for (const handle id : modules) unload(id);
}

// Calls `visit` with each copy's address and location, and the part of `whole` that lies in it.
template <class Visit>
void tracker::for_each_copy_in(range whole, Visit visit) {
  const std::uint64_t end = whole.start + whole.size;
  auto each = locations_.upper_bound(whole.start);
  if (each != locations_.begin()) --each;
  for (; each != locations_.end() && each->first < end; ++each) {
    auto& [address, place] = *each;
    const std::uint64_t reach = place.size != 0 ? place.size : module_image::largest_variable;
    if (address + reach <= whole.start) continue;
    if (place.copy == nullptr) {
      const auto variable = place.module->variables().find(place.name);
      if (variable == place.module->variables().end()) continue;
      place.size = variable->second.size;
      if (address + place.size <= whole.start) continue;
      place.copy = &context_of(place.owner).copy_of(*place.module, variable->second);
    }
    const std::uint64_t start = std::max(address, whole.start);
    visit(address, place, range{start, std::min(end, address + place.size) - start});
  }
}

tracker::range tracker::followed_part(range whole) {
  range followed;
  if (whole.size == 0) return followed;
  for_each_copy_in(whole, [&](std::uint64_t, location&, range part) {
    if (followed.size == 0) followed.start = part.start;
    followed.size = part.start + part.size - followed.start;
  });
  return followed;
}

void tracker::find_copy(std::uint64_t address, observed_copy& copy, std::uint64_t& offset) {
  for_each_copy_in({address, 1}, [&](std::uint64_t start, location& place, range) {
    copy = place.module->name_of(*place.copy->copy->variable);
    offset = address - start;
  });
}

void tracker::write(range to, const char* bytes, queued_call& call) {
  for_each_copy_in(to, [&](std::uint64_t address, location& place, range part) {
    if (!place.copy->last_upload) ++revision_;
    ++(bytes != nullptr ? log_.totals().writes : log_.totals().unseen_writes);
    if (bytes == nullptr && !std::exchange(place.copy->has_unseen_write, true)) {
      log_.add(observed_gap{observed_gap::form::write, place.module->name_of(*place.copy->copy->variable)});
    }
    context_of(place.owner)
        .write(*place.copy, {part.start - address, part.start - address + part.size},
               bytes != nullptr ? bytes + (part.start - to.start) : nullptr, call);
    exposed_are_forgotten_ = false;
  });
}

void tracker::launch(handle in, handle function, queued_call& call) {
  const auto found = kernels_.find(function);
  if (found == kernels_.end()) return;
  const kernel& launched = *found->second.target;
  context_of(owner_of_variables(in)).launch(launched, call);
  ++(launched.module->is_readable() ? log_.totals().judged_launches : log_.totals().unreadable_launches);
}

bool tracker::has_watched_reads(handle in, handle function) {
  const auto found = kernels_.find(function);
  return found != kernels_.end() &&
         context_of(owner_of_variables(in)).has_watched_reads(*found->second.target);
}

void tracker::report_source(range to, const hazard& found) {
  const std::uint64_t first = to.start + found.values.first.offset;
  for_each_copy_in({first, 1}, [&](std::uint64_t address, location& place, range) {
    const std::optional<hazard> made = context_of(place.owner).new_hazard(*place.copy, nullptr, found.kind);
    if (!made) return;
    hazard whole = found;
    whole.copy = made->copy;
    whole.values.first.offset += to.start - address;
    whole.values.around.offset += to.start - address;
    log_.add(whole);
  });
}

void tracker::expose(std::uint64_t address) {
  for_each_copy_in({address, 1}, [&](std::uint64_t start, location& place, range) {
    place.copy->exposed = true;
    ++revision_;
    if (!place.copy->escaped) exposed_.emplace(start, &place);
    exposed_are_forgotten_ = false;
  });
}

void tracker::search_for_addresses(bytes sent) {
  for (std::size_t at = 0; !exposed_.empty() && sent.holds(at, 8); at += 8) {
    const auto word = sent.read<std::uint64_t>(at);
    auto found = exposed_.upper_bound(word);
    if (found == exposed_.begin()) continue;
    --found;
    if (word - found->first < found->second->size) escape({word, 1});
  }
}

bool tracker::search_arguments(handle function, void* const* arguments) {
  const auto found = kernels_.find(function);
  if (found == kernels_.end()) return false;
  const kernel& launched = *found->second.target;
  const std::vector<std::uint32_t>* sizes = launched.module->parameters_of(launched.name);
  if (sizes == nullptr || (arguments == nullptr && !sizes->empty())) return false;
  for (std::size_t index = 0; index < sizes->size(); ++index) {
    search_for_addresses({arguments[index], (*sizes)[index]});
  }
  return true;
}

void tracker::forget_exposed_copies(caller who) {
  if (std::exchange(exposed_are_forgotten_, true)) return;
  for (const auto& [address, place] : exposed_) {
    context_of(place->owner).forget(*place->copy, who);
  }
}

void tracker::forget_all_copies(caller who) {
  for_each_copy_in({0, UINT64_MAX}, [&](std::uint64_t, location& place, range) {
    context_of(place.owner).forget(*place.copy, who);
  });
}

void tracker::escape(range whole) {
  for_each_copy_in(whole, [&](std::uint64_t address, location& place, range) {
    context_of(place.owner).escape(*place.copy);
    exposed_.erase(address);
  });
}

void tracker::escape_exposed_copies() {
  while (!exposed_.empty()) escape({exposed_.begin()->first, 1});
}

}  // namespace cuconst::tool::observer
