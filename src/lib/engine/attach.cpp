// cuconst::attach. A module's variable becomes a copy in the registry, and from there on is found, filled and
// written as a plug-in's is. The library may never see the module's launches, so that is done at once, in
// every context that is running.
//
// When a module leaves, the nodes that write it are turned off, as graphs.cpp explains. Some graphs are
// *fixed*: the library has not seen them made, or one node serves many copies, or they read. While one of
// those lives, the wrapper of the call that unloads the module puts that off until a later such call.
#include "attach.hpp"

#include <cstring>

#include "engine.hpp"
#include "order.hpp"
#include "value.hpp"

namespace CUCONST_LIB {
namespace {

// Null if a library has no code for the card.
void* module_here(gpu& driver, const cuconst_loaded& loaded) {
  return loaded.is_library != 0 ? driver.module_of(loaded.handle) : loaded.handle;
}

module_variable look_up(gpu_context& device, void* module, const module_name& name) {
  gpu& driver = device.driver;
  if (!name.is_of_finder) return driver.variable_in(module, name.mangled);
  void* const finder = driver.kernel_in(module, name.mangled);
  if (finder == nullptr) return {};
  std::uint64_t answer[2] = {};
  const address pinned = device.take_pinned(sizeof answer);
  const temporary_stream stream(driver, device.handle);
  driver.launch(finder, reinterpret_cast<void*>(pinned), stream.handle());
  driver.finish(stream.handle());
  std::memcpy(answer, reinterpret_cast<void*>(pinned), sizeof answer);
  device.return_pinned(pinned);
  return driver.variable_at(answer[0], answer[1]);
}

// Calls visit(inside) in each context that the engine knows, unless it has ended.
void in_each_context(engine& engine, callback<void, const in_context&> visit) {
  vector<shared_ptr<gpu_context>> devices;
  {
    const std::lock_guard lock(engine.mutex);
    for (const auto& each : engine.contexts) devices.push_back(each->device);
  }
  for (const auto& each : devices) {
    const bool is_running = each->facts.is_primary
                                ? engine.driver().primary_if_started(each->facts.device) != nullptr
                                : !each->is_given_back;
    if (is_running) visit(in_context(engine, each->handle));
  }
}

// A shared variable whose name the module has.
struct namesake {
  variable* shared;
  module_name name;
  module_variable found;
};

vector<namesake> namesakes_in(engine& engine, gpu_context& device, void* module) {
  vector<variable*> loaded;
  {
    const std::lock_guard lock(engine.mutex);
    for (const auto& each : engine.shared.variables()) {
      if (!each->copies.empty() && !each->is_left_apart()) loaded.push_back(each.get());
    }
  }
  vector<namesake> result;
  for (variable* each : loaded) {
    for (const module_name& name : module_names(*each)) {
      const module_variable found = look_up(device, module, name);
      if (found.where.start == 0) continue;
      result.push_back({each, name, found});
      break;
    }
  }
  return result;
}

// Of the shared variables that have one name, the one that the module means. Needs the mutex.
const namesake& choose(const vector<const namesake*>& candidates) {
  const namesake* chosen = nullptr;
  for (const namesake* each : candidates) {
    if (each->shared->size != each->found.size) continue;
    if (chosen != nullptr) {
      fail_because("its '" + each->shared->name + "' could be " + chosen->shared->title + " or " +
                       each->shared->title + "; put them in different namespaces",
                   code::invalid_symbol);
    }
    chosen = each;
  }
  const variable& shared = *(chosen != nullptr ? chosen : candidates[0])->shared;
  if (chosen == nullptr) {
    fail_because(shared.title + " has " + std::to_string(shared.size) + " bytes in the program and " +
                     std::to_string(candidates[0]->found.size) +
                     " in the module; declare both alike, or rename one if they differ on purpose",
                 code::invalid_symbol);
  }
  shared.check_usable();
  if (!shared.copies.empty() && shared.copies.front().has(CUCONST_POINTS_TO_CODE)) {
    fail_because(shared.title + " points to a function, whose address means nothing in another module",
                 code::invalid_symbol);
  }
  return *chosen;
}

// Adds all the copies or none, and lists their variables. Needs `changing`.
vector<const variable*> add_copies(engine& engine, const shared_ptr<attached_module>& module,
                                   const vector<namesake>& namesakes) {
  map<address, vector<const namesake*>> by_site;
  for (const namesake& each : namesakes) by_site[each.found.where.start].push_back(&each);
  const std::lock_guard lock(engine.mutex);
  map<std::size_t, const namesake*> chosen;  // in the order of the declarations
  for (const auto& [start, candidates] : by_site) {
    const namesake& meant = choose(candidates);
    if (!meant.shared->copies.empty()) chosen[meant.shared->index] = &meant;
  }
  vector<const variable*> joined;
  for (const auto& [index, each] : chosen) joined.push_back(each->shared);
  for (const copy* earlier : module->copies) chosen.erase(earlier->owner->index);
  for (const auto& [index, each] : chosen)
    module->copies.push_back(&engine.shared.add_attached(*each->shared, module, each->name));
  ++engine.epoch;
  return joined;
}

// The handle of a module that has ended with its context may come back for another.
shared_ptr<attached_module> record_of(engine& engine, const cuconst_loaded& loaded,
                                      const shared_ptr<gpu_context>& home) {
  const std::lock_guard lock(engine.mutex);
  shared_ptr<attached_module>& known = engine.attached[loaded.handle];
  if (known == nullptr || known->home != home) {
    known.reset(new attached_module);
    known->loaded = loaded;
    known->home = home;
  }
  return known;
}

void fill_copies(engine& engine, const attached_module& module, const in_context& inside,
                 const cuconst_image* caller) {
  for (const copy* each : module.copies) {
    variable_state& here = inside.state_of(*each->owner);
    const turn mine(engine, here, {reach::in_use, caller});
    note_initial_values(here, caller, nullptr);
  }
}

// Calls visit(here) for each of the module's copies in each context that has found it.
void for_each_found(engine& engine, const attached_module& module,
                    callback<void, variable_state&> visit) try {
  in_each_context(engine, [&](const in_context& inside) {
    if (module.home != nullptr && module.home->handle != inside.handle()) return;
    for (const copy* each : module.copies) visit(inside.state_of(*each->owner));
  });
} catch (const failure&) {
  // A context that no longer works has no more writes to come.
}

// Before a fixed graph can be launched without it. Needs the mutex.
void keep_for_graphs(engine& engine, const attached_module& module) {
  kept_module& kept = engine.kept_modules[module.loaded.handle];
  kept.loaded = module.loaded;
  kept.home = module.home;
  for (const copy* each : module.copies) {
    engine.kept_copies.insert(each->id);
    for (const auto& where : engine.contexts) kept.used.push_back(&where->state_of(*each->owner));
  }
}

// Needs `changing`.
void leave(engine& engine, attached_module& module) {
  {
    const std::lock_guard lock(module.asking);
    module.has_left = true;
  }
  if (const std::lock_guard lock(engine.mutex); module.is_in_fixed_graph && !module.copies.empty())
    keep_for_graphs(engine, module);
  for (copy* each : module.copies) deactivate(engine, *each);
  for_each_found(engine, module, [&](variable_state& here) { wait_for_writes(engine, here, true); });
  for (copy* each : module.copies) retire(engine, *each);
  module.copies.clear();
  const std::lock_guard lock(engine.mutex);
  const auto entry = engine.attached.find(module.loaded.handle);
  if (entry != engine.attached.end() && entry->second.get() == &module) engine.attached.erase(entry);
}

bool is_in_use(engine& engine, const kept_module& kept) {
  for (variable_state* here : kept.used) {
    const turn mine(engine, *here);
    if (has_live_graphs(*here) || here->reading_graphs.use_count() > 1) return true;
  }
  return false;
}

// Unloads the modules that are due and no longer needed. Says whether the one with this handle is still kept.
bool sweep_kept_modules(engine& engine, void* wanted) {
  map<void*, kept_module> all;
  {
    const std::lock_guard lock(engine.mutex);
    for (auto each = engine.kept_modules.begin(); each != engine.kept_modules.end();) {
      const bool is_taken = each->second.is_due || each->first == wanted;
      if (is_taken) all[each->first] = std::move(each->second);
      each = is_taken ? engine.kept_modules.erase(each) : ++each;
    }
  }
  if (all.size() != 0) engine.storage.collect();
  bool is_kept = false;
  for (auto& [handle, kept] : all) {
    if (kept.home != nullptr && (kept.home->has_ended || kept.home->is_given_back)) continue;
    if (is_in_use(engine, kept)) {
      is_kept = is_kept || handle == wanted;
      kept.is_due = true;
      const std::lock_guard lock(engine.mutex);
      engine.kept_modules[handle] = std::move(kept);
    } else if (handle != wanted) {
      engine.driver().unload(kept.loaded);
    }
  }
  return is_kept;
}

// A placeholder that is initialised with another variable's address has the host's, where the module has the
// right one.
void keep_own_pointers(gpu_context& device, address site, bytes& initial) {
  bytes own(initial.size());
  device.copy_now(number(own.data()), site, own.size(), gpu::direction::download);
  for (std::size_t at = 0; at + sizeof(void*) <= own.size(); at += sizeof(void*)) {
    void* ours = nullptr;
    void* theirs = nullptr;
    std::memcpy(&ours, &initial[at], sizeof ours);
    std::memcpy(&theirs, &own[at], sizeof theirs);
    if (ours != theirs && theirs != nullptr && os::is_readable(ours))
      std::memcpy(&initial[at], &theirs, sizeof theirs);
  }
}

// Returns false if the module was just leaving, so that it needs a new record.
bool join(engine& engine, attachment& made, const vector<namesake>& namesakes, const cuconst_image* caller) {
  attached_module& module = *made.module;
  const std::lock_guard lock(module.changing);
  if (module.has_left) return false;
  try {
    made.joined = add_copies(engine, made.module, namesakes);
    const auto fill_in = [&](const in_context& inside) { fill_copies(engine, module, inside, caller); };
    if (module.home != nullptr) {
      fill_in(in_context(engine, module.home->handle));
    } else {
      in_each_context(engine, fill_in);
    }
  } catch (...) {
    if (module.attachments == 0) leave(engine, module);
    throw;
  }
  ++module.attachments;
  return true;
}

}  // namespace

located locate_attached(gpu_context& device, const copy& about, site& result) {
  const std::lock_guard lock(about.module->asking);
  if (about.module->has_left) return located::too_late;
  void* const module = module_here(device.driver, about.module->loaded);
  const module_variable found =
      module != nullptr ? look_up(device, module, about.name_in_module) : module_variable{};
  // A library has code of its own for each kind of card.
  if (found.where.start == 0) return located::no_code_for_card;
  if (found.size != about.size) {
    fail_because("an attached library has it with " + std::to_string(found.size) +
                     " bytes for this card, not " + std::to_string(about.size),
                 code::invalid_symbol);
  }
  result = found.where;
  return located::found;
}

void give_initial_value(engine& engine, variable_state& here, const vector<const question*>& fresh,
                        const vector<address>& added) {
  const auto is_attached = [](const question* each) { return each->about.module != nullptr; };
  if (!any(fresh, is_attached)) return;
  const range whole{0, here.size};
  vector<address> attached;
  const found_copy* model = nullptr;
  for (const question* each : fresh) {
    if (!has(added, each->found.where.start)) continue;
    if (each->about.module != nullptr) attached.push_back(each->found.where.start);
    if (each->about.module == nullptr) model = &each->found;
  }
  if (attached.empty() || here.value.written.covers(whole)) return;
  for (const found_copy& each : here.copies) {
    if (model == nullptr && each.where.start != 0) model = &each;
  }
  bytes initial(here.size);
  if (model != nullptr && !unchanged_bytes(here, *model, whole, nullptr, initial.data())) {
    if (model->may_have_run && here.kernels_may_write)
      return;  // what kernels counted there is not to be doubled
    here.device->copy_now(number(initial.data()), model->where.start, here.size, gpu::direction::download);
  }
  if (model == nullptr && !initial_on_host(engine, here, whole, initial.data())) return;
  for (const address each : attached) {
    if (model == nullptr) keep_own_pointers(*here.device, each, initial);
    here.device->copy_now(each, number(initial.data()), here.size, gpu::direction::upload);
  }
}

attachment* attach(engine& engine, const cuconst_loaded& loaded, const cuconst_image* caller) try {
  if (os::has_rival()) fail_with(os::rivalry, code::illegal_state);
  if (loaded.handle == nullptr) fail_because("its handle is null", code::invalid_handle);
  const in_context inside(engine, current_context(engine, caller));
  shared_ptr<gpu_context> home = inside.device();
  void* const module = module_here(engine.driver(), loaded);
  if (module == nullptr) fail_because("it has no code for the current device", code::no_code);
  const vector<namesake> namesakes = namesakes_in(engine, *home, module);
  if (!namesakes.empty() && namesakes[0].found.context != nullptr)
    home = in_context(engine, namesakes[0].found.context).device();

  unique_ptr made(new attachment());
  do {
    made->module = record_of(engine, loaded, loaded.is_library != 0 ? nullptr : home);
  } while (!join(engine, *made, namesakes, caller));
  return made.release();
} catch (const failure& cause) {
  rethrow_as(std::string("attach the ") + (loaded.is_library != 0 ? "library" : "module"), cause);
}

void detach(engine& engine, attachment* ended) {
  const unique_ptr<attachment> owned(ended);
  const std::lock_guard lock(ended->module->changing);
  if (--ended->module->attachments == 0) leave(engine, *ended->module);
}

bool before_unloading(engine& engine, void* handle) {
  shared_ptr<attached_module> module;
  {
    const std::lock_guard lock(engine.mutex);
    if (engine.attached.count(handle) != 0) module = engine.attached[handle];
  }
  if (module != nullptr) {
    const std::lock_guard lock(module->changing);
    leave(engine, *module);
  }
  return !sweep_kept_modules(engine, handle);
}

}  // namespace CUCONST_LIB
