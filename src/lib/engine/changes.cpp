#include "changes.hpp"

#include <cstring>

#include "value.hpp"
#include "write.hpp"

namespace CUCONST_LIB {
namespace {

constexpr const char* cure =
    "; fold them with cuconst::reduce, or give those kernels one variable, through a pointer argument or "
    "extern "
    "with -rdc";

// Returns what is wrong, if anything. Needs the turn.
std::string find_changed(engine& engine, const target& wanted, address& result) {
  variable_state& here = *wanted.here;
  vector<const found_copy*> copies;
  vector<address> sites;
  for (const found_copy& each : here.copies) {
    if (each.where.start == 0 || has(sites, each.where.start)) continue;
    copies.push_back(&each);
    sites.push_back(each.where.start);
  }
  // The one that was named may have gone since.
  if (sites.empty()) return "the last module that had it has gone";
  if (!has(sites, result) && result != here.spare) result = sites[0];
  const bool needs_authority = here.value.on_device.overlaps(wanted.part);
  if (needs_authority) sites.push_back(authority(here));

  vector<address> changed;
  bool is_unclear = false;
  bytes unchanged;
  download_each(*here.device, sites, wanted.part, [&](const range& stretch, const std::byte* data) {
    const std::size_t size = stretch.size();
    unchanged.resize(size);
    for (std::size_t i = 0; i < copies.size(); ++i) {
      const std::byte* const on_device = needs_authority ? data + copies.size() * size : nullptr;
      if (!unchanged_bytes(here, *copies[i], stretch, on_device, unchanged.data())) {
        is_unclear |= std::memcmp(data, data + i * size, size) != 0;
      } else if (std::memcmp(unchanged.data(), data + i * size, size) != 0) {
        if (!has(changed, sites[i])) changed.push_back(sites[i]);
      }
    }
  });
  if (is_unclear)
    return "its copies differ, and its initial value is not known; write it before the first launch";
  if (changed.size() > 1) {
    return "kernels changed several of its copies, in " + unit_of(engine, here, changed.front()) +
           " and in " + unit_of(engine, here, changed.back()) + cure;
  }
  if (!changed.empty()) result = changed.front();
  // An attached module may go before the program's call reads it.
  if (!is_in_attached_module(here, result) || here.device->is_given_back) return "";
  if (here.view == 0) here.view = here.device->allocate_for_good(here.size);
  here.device->copy_now(here.view + wanted.part.first, result + wanted.part.first, wanted.part.size(),
                        gpu::direction::any);
  result = here.view;
  return "";
}

// It stands in front of the bytes of the spare and then of each copy.
struct choice {
  variable_state* here;
  std::uint64_t stream;
  std::size_t copies;
  std::size_t size;
  const vector<shared_ptr<attached_module>>* modules = nullptr;  // in a graph: that of each copy, or null

  // Such a copy is no longer written, so it would pass for changed.
  bool has_left(std::size_t site) const {
    return modules != nullptr && (*modules)[site - 1] != nullptr && (*modules)[site - 1]->has_left;
  }
  std::byte* bytes_of(std::size_t site) { return reinterpret_cast<std::byte*>(this + 1) + site * size; }
};

// Runs in stream order, and puts the changed copy's bytes in place of the spare's.
void choose_changed(void* data) {
  choice& among = *static_cast<choice*>(data);
  const std::byte* chosen = nullptr;
  // A write that another stream has half done makes several copies differ from the spare, all in the same
  // way.
  const std::uint64_t writer = among.here->writing_stream;
  const bool may_be_mid_write = writer != 0 && writer != among.stream;
  for (std::size_t i = 1; i <= among.copies; ++i) {
    if (among.has_left(i) || std::memcmp(among.bytes_of(i), among.bytes_of(0), among.size) == 0) continue;
    if (chosen != nullptr && !(may_be_mid_write && std::memcmp(among.bytes_of(i), chosen, among.size) == 0)) {
      among.here->had_unclear_read = true;
      const std::string& title = among.here->shared.title;
      quietly([&] {
        warn_once("unclear " + title, "error: a queued read of " + title +
                                          " found that kernels changed several of its copies" + cure);
      });
    }
    chosen = among.bytes_of(i);
  }
  if (chosen != nullptr) std::memcpy(among.bytes_of(0), chosen, among.size);
}

shared_ptr<vector<shared_ptr<attached_module>>> modules_of_sites(const variable_state& here) {
  map<address, shared_ptr<attached_module>> by_start;
  for (const found_copy& each : here.copies) by_start[each.where.start] = each.module;
  shared_ptr modules(new vector<shared_ptr<attached_module>>);
  for (const site& each : here.sites) modules->push_back(by_start[each.start]);
  return modules;
}

constexpr std::size_t most_pinned_for_reads = std::size_t{256} << 20;

// Returns false if there is no pinned memory to spare.
bool try_to_queue(engine& engine, const target& wanted, const lane& stream, const cuconst_image* caller) {
  variable_state& here = *wanted.here;
  const turn mine(engine, here, {stream.is_captured() ? reach::everything : reach::none, caller});
  gpu_context& device = *here.device;
  if (!device.facts.can_call_host || stream.owner != &here.owner || device.is_given_back) return false;
  choice made{&here, stream.id, here.copy_count(), wanted.part.size()};
  const std::size_t room = sizeof made + (made.copies + 1) * made.size;
  const staging::loan staged(device, stream.is_captured() ? 0 : room);
  const bool is_large = !stream.is_captured() && staged.room == nullptr;
  if (is_large && device.pinned_in_use() + room > most_pinned_for_reads) return false;
  provide_spare(engine, here, true);
  if (here.view == 0) here.view = device.allocate_for_good(here.size);

  address memory = is_large ? device.take_pinned(room) : number(staged.room);
  if (stream.is_captured()) {
    const auto modules = modules_of_sites(here);
    made.modules = modules.get();
    memory = engine.storage.keep(here.device, stream.graph, {note_graph_read(here), modules.as_token()}, room,
                                 memory_kind::pinned);
  }
  choice& among = *new (reinterpret_cast<void*>(memory)) choice(made);
  for (std::size_t i = 0; i <= made.copies; ++i) {
    const address site = i == 0 ? here.spare : here.sites[i - 1].start;
    device.driver.copy(number(among.bytes_of(i)), site + wanted.part.first, made.size,
                       gpu::direction::download, stream.handle);
  }
  device.driver.call_host(choose_changed, &among, stream.handle);
  device.driver.copy(here.view + wanted.part.first, number(among.bytes_of(0)), made.size,
                     gpu::direction::upload, stream.handle);
  const auto is_attached = [](const found_copy& each) { return each.module != nullptr; };
  if (!stream.is_captured() && any(here.copies, is_attached))
    here.queued_reads.record(device, stream, all_bytes, fence_set::kinds::none);
  if (is_large) device.return_pinned(memory, &stream);
  if (staged.room != nullptr) staged.keep_for(stream);
  return true;
}

}  // namespace

// Waiting for a stream does not cover the legacy stream's work, as a copy on a blocking one does. A download
// to ordinary memory returns only when it is done.
void wait_as_a_copy_would(gpu& driver, const lane& stream, address site) {
  std::byte ignored{};
  if (stream.handle != legacy_stream() && site != 0)
    driver.copy(number(&ignored), site, 1, gpu::direction::download, stream.handle);
  driver.finish(stream.handle);
}

address changed_site(engine& engine, const target& wanted, address own, const lane& stream) {
  wait_as_a_copy_would(engine.driver(), stream, own);
  address result = own;
  confirm_at_rest(engine, *wanted.here, [&] { return find_changed(engine, wanted, result); });
  return result;
}

address queue_choice(engine& engine, const target& wanted, address own, const lane& stream,
                     const cuconst_image* caller) {
  if (stream.is_captured()) keep_plugins_for_graph(engine, wanted.here->shared, caller);
  if (try_to_queue(engine, wanted, stream, caller)) return wanted.here->view;
  if (!stream.is_captured()) return changed_site(engine, wanted, own, stream);
  fail_because("a graph cannot look for the copy that kernels changed here; read it outside the graph",
               code::not_supported);
}

void check_queued_choices(variable_state& here) {
  if (!here.had_unclear_read.exchange(false)) return;
  fail_because(std::string("an earlier queued read found that kernels changed several of its copies") + cure,
               code::illegal_state);
}

}  // namespace CUCONST_LIB
