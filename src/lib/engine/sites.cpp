// A copy is *found* in a context when its file's runtime has given its address there. If the variable was
// written before that, the copy is *filled* first, so the copies that a write goes to always agree.
//
// A look-up can wait for running kernels, and one in a plug-in takes the loader's lock. So copies are found
// when the program itself would meet the same waits: those of the permanent images at the first launch or
// write, and a plug-in's at its own first launch or write. Only what must have every copy, such as a graph,
// asks other plug-ins.
#include "sites.hpp"

#include "attach.hpp"
#include "value.hpp"

namespace CUCONST_LIB {
namespace {

// These three need the engine's mutex.

void begin_life(variable_state& here) {
  value_record& value = here.value;
  const bool is_same_device = here.device != nullptr && here.device->facts.is_primary;
  if (!is_same_device) value = {};
  value.on_device.within(all_bytes, [&](const range& part) { value.lost.add(part); });
  value.on_device = {};
  if (!gpu::reset_keeps_variables()) value.written = {};
  static_cast<device_state&>(here) = {};
  here.device = here.owner.device;
  here.owner.lagging.erase(&here);
}

void forget_address(engine& engine, const variable_state& here, address start) {
  const auto entry = engine.addresses.find(start + here.size);
  if (entry != engine.addresses.end() && entry->second.here == &here) engine.addresses.erase(entry);
}

// Both lists are in the order of the ids.
void drop_gone_copies(engine& engine, variable_state& here) {
  vector<found_copy> kept;
  auto next = here.copies.begin();
  const auto drop_before = [&](std::uint64_t id) {
    for (; next != here.copies.end() && next->id < id; ++next) {
      if (has_live_graphs(here)) here.gone.push_back(next->where.start);
      forget_address(engine, here, next->where.start);
    }
  };
  here.unfound = 0;
  for (const copy& each : here.shared.copies) {
    if (!is_active_in(*here.device, each)) continue;
    drop_before(each.id);
    if (next != here.copies.end() && next->id == each.id) {
      kept.push_back(std::move(*next++));
    } else {
      ++here.unfound;
    }
  }
  drop_before(UINT64_MAX);
  here.copies = std::move(kept);
}

// Whether the answer is the last word on the copy. A module may not be registered yet while its image starts.
bool is_final(const question& asked, bool has_started) {
  const copy& about = asked.about;
  if (asked.outcome == located::unknown_symbol && has_started && !about.has(CUCONST_REGISTERS_LATE)) {
    fail_because("the GPU runtime hides its copy in " + about.unit +
                     ", as it does for an extern declaration without -rdc; make the declaration static. If a "
                     "static object has called CUDA 12's static runtime, that ignores all later files; link "
                     "with -cudart shared",
                 code::invalid_symbol);
  }
  if (asked.outcome == located::found && about.has(CUCONST_DEVICE_LINKED) &&
      asked.found.where.start + about.size > asked.found.where.allocation_end) {
    fail_because("the device linker cut off its copy in " + about.unit +
                     "; device-link with -Xnvlink --ignore-host-info",
                 code::invalid_symbol);
  }
  return asked.outcome == located::found || asked.outcome == located::no_code_for_card;
}

// The answers about copies that are still there and still unfound.
vector<const question*> fresh_answers(engine& engine, const variable_state& here,
                                      const vector<question>& answers) {
  vector<const question*> fresh;
  const std::lock_guard lock(engine.mutex);
  auto now = here.shared.copies.begin();
  for (const question& each : answers) {
    if (each.here != &here || each.device != here.device) continue;
    while (now != here.shared.copies.end() && now->id < each.about.id) ++now;
    if (now == here.shared.copies.end() || now->id != each.about.id || !now->is_active) continue;
    if (found_with_id(here, now->id) == nullptr && is_final(each, now->in->has_started()))
      fresh.push_back(&each);
  }
  return fresh;
}

}  // namespace

bool reach::includes(const copy& candidate) const {
  const image& in = *candidate.in;
  if (how_far == none || (in.closer != 0 && in.closer != os::this_thread())) return false;
  if (!os::sees_launches) return true;
  if (is_own(in.stub)) return how_far != started || in.has_started();
  return in.has_started() && (in.span.is_permanent || how_far == everything);
}

bool is_active_in(const gpu_context& device, const copy& candidate) {
  const gpu_context* const home = candidate.module != nullptr ? candidate.module->home.get() : nullptr;
  if (home == nullptr || home == &device) return candidate.is_active;
  return candidate.is_active && gpu::reset_keeps_variables() && home->handle == device.handle;
}

void refresh(engine& engine, variable_state& here) {
  const bool has_ended = here.device == nullptr || here.device->has_ended;
  if (!has_ended && here.revision == here.shared.revision) return;
  const std::lock_guard lock(engine.mutex);
  if (has_ended) begin_life(here);
  drop_gone_copies(engine, here);
  if (std::exchange(here.generation, here.shared.generation) != here.shared.generation) {
    forget_address(engine, here, here.spare);
    here.value = {};
    here.graphs.clear();
    here.spare = here.view = here.sink =
        0;  // a graph may still use them, so they stay until the context ends
  }
  here.size = here.shared.size;
  here.kernels_may_write = here.shared.spaces != CUCONST_IN_CONSTANT;
  here.revision = here.shared.revision;
  list_sites(here);
}

void list_sites(variable_state& here) {
  number_set listed{0};
  here.sites.clear();
  for (const found_copy& each : here.copies) {
    if (listed.insert(each.where.start)) here.sites.push_back(each.where);
  }
  if (here.spare != 0) here.sites.push_back({here.spare, 0, 0});
  ++here.sites_version;
}

void list_questions(engine& engine, variable_state& here, const reach& wanted, vector<question>& questions) {
  if (here.unfound == 0 || wanted.how_far == reach::none) return;
  const std::lock_guard lock(engine.mutex);
  here.shared.check_usable();
  for (const copy& each : here.shared.copies) {
    if (!is_active_in(*here.device, each) || !wanted.includes(each) ||
        found_with_id(here, each.id) != nullptr)
      continue;
    question& next = questions.push_back(question{&here, here.device, each, {}, {}});
    next.found.id = each.id;
    next.found.placeholder = each.placeholder;
    next.found.stub = each.in->stub;
    next.found.module = each.module;
    next.found.is_permanent = each.in->span.is_permanent;
    // Opening an image that this thread is closing could run its constructors again.
    const bool is_safe = next.found.is_permanent || wanted.is_own(each.in->stub) || each.in->closer != 0;
    if (!is_safe) next.image_to_pin = each.in->span.path;
  }
}

void ask(engine& engine, vector<question>& questions) {
  for (question& each : questions) {
    gpu& driver = each.device->driver;
    const os::pin pin = os::pin_image(each.image_to_pin);
    if (!each.image_to_pin.empty()) {
      const std::lock_guard lock(engine.mutex);
      if (pin == nullptr || engine.shared.image_of(each.found.stub) == nullptr) continue;
    }
    try {
      const entered inside(driver, each.device->handle);
      each.outcome =
          each.about.module != nullptr
              ? locate_attached(*each.device, each.about, each.found.where)
              : driver.locate(each.about.locate, each.about.placeholder, each.about.unit, each.found.where);
      if (each.outcome != located::found) continue;
      each.allocation_id =
          driver.describe_memory(reinterpret_cast<void*>(each.found.where.start)).allocation_id;
    } catch (failure& cause) {
      cause.title = &each.here->shared.title;
      throw;
    }
  }
}

void admit(engine& engine, variable_state& here, const vector<question>& answers) {
  const vector<const question*> fresh = fresh_answers(engine, here, answers);
  if (fresh.empty()) return;
  number_set filled{0};
  for (const site& each : here.sites) filled.insert(each.start);
  vector<address> added;
  for (const question* each : fresh) {
    if (filled.insert(each->found.where.start)) added.push_back(each->found.where.start);
  }
  give_initial_value(engine, here, fresh, added);
  if (!added.empty()) fill(engine, here, added);

  for (const question* each : fresh) {
    auto at = here.copies.end();
    while (at != here.copies.begin() && at[-1].id > each->found.id) --at;
    here.copies.insert(at, each->found)->order = here.found_so_far++;
    --here.unfound;
    if (each->found.where.start != 0)
      note_address(engine, {each->found.where.start, &here, each->found.id, each->allocation_id}, here.size);
  }
  list_sites(here);
  if (!has_live_graphs(here)) return;
  const std::lock_guard lock(engine.mutex);
  here.owner.lagging[&here] = true;
}

void note_address(engine& engine, const known_address& site, std::size_t size) {
  const address end = site.start + size;
  own_shortcuts.add_site(site.start, size);
  const std::lock_guard lock(engine.mutex);
  // Whatever overlaps it is from before a reset or an unload.
  auto old = engine.addresses.upper_bound(site.start);
  while (old != engine.addresses.end() && old->second.start < end) old = engine.addresses.erase(old);
  engine.addresses[end] = site;
}

site_byte site_at(engine& engine, address byte) {
  if (!own_shortcuts.may_be_in_site(byte)) return {};
  site_byte found;
  {
    const std::lock_guard lock(engine.mutex);
    const auto entry = engine.addresses.upper_bound(byte);
    if (entry == engine.addresses.end() || entry->second.start > byte) return {};
    found = {entry->second, byte - entry->second.start, entry->first - entry->second.start};
    const variable& shared = found.here->shared;
    const auto is_it = [&](const copy& each) { return each.id == found.copy_id && each.is_active; };
    const bool is_loaded = found.copy_id == 0 || any(shared.copies, is_it);
    if (!is_loaded || shared.is_left_apart()) return {};
  }
  // After a reset the same address may be ordinary memory.
  const bool is_same =
      engine.driver().describe_memory(reinterpret_cast<void*>(byte)).allocation_id == found.allocation_id;
  return is_same ? found : site_byte{};
}

const found_copy* found_with_id(const variable_state& here, std::uint64_t id) {
  const auto at =
      std::lower_bound(here.copies.begin(), here.copies.end(), id,
                       [](const found_copy& each, std::uint64_t wanted) { return each.id < wanted; });
  return at != here.copies.end() && at->id == id ? &*at : nullptr;
}

bool is_in_attached_module(const variable_state& here, address site) {
  return any(here.copies,
             [&](const found_copy& each) { return each.where.start == site && each.module != nullptr; });
}

address own_site(const variable_state& here, const void* placeholder, const cuconst_image* caller) {
  require_code(here);
  address best = 0;
  bool is_best_attached = false;
  for (const found_copy& each : here.copies) {
    if (each.where.start == 0) continue;
    if (each.placeholder == placeholder) return each.where.start;
    if (best == 0 || each.stub == caller || (is_best_attached && each.module == nullptr)) {
      is_best_attached = each.module != nullptr;
      best = each.where.start;
    }
  }
  if (best == 0)
    fail_because("no loaded .cu file declares it, so it has no device memory", code::invalid_symbol);
  return best;
}

std::string unit_of(engine& engine, const variable_state& here, address site) {
  const std::lock_guard lock(engine.mutex);
  for (const copy& each : here.shared.copies) {
    const found_copy* const found = found_with_id(here, each.id);
    if (found != nullptr && found->where.start == site) return each.unit;
  }
  return "a file that has gone";
}

void require_code(const variable_state& here) {
  if (here.copy_count() != 0 || here.copies.empty() || here.unfound != 0) return;
  const context_facts& facts = here.device->facts;
  fail_because("no file that declares it has code for this card (device " + std::to_string(facts.device) +
                   "); compile with " + facts.architecture,
               code::no_code);
}

}  // namespace CUCONST_LIB
