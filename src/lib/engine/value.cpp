// The written value is needed again to fill a late copy, to restore it after a reset, and to tell which copy
// a kernel has changed. Bytes that come from ordinary host memory are kept on the host.
//
// The host never sees those that come from pinned or device memory, a memset or a graph. They are read from
// the device when they are needed. Any copy will do if no kernel can change it and it cannot be unloaded, and
// so will the only one. Otherwise the variable gets a *spare*: one more site, which belongs to no file.
#include "value.hpp"

#include <cstring>

#include "order.hpp"

namespace CUCONST_LIB {
namespace {

const found_copy* oldest_copy(const variable_state& here) {
  const found_copy* oldest = nullptr;
  for (const found_copy& each : here.copies) {
    if (each.where.start != 0 && (oldest == nullptr || each.order < oldest->order)) oldest = &each;
  }
  return oldest;
}

void upload(variable_state& here, address site, const range& part, const std::byte* data) {
  here.device->copy_now(site + part.first, number(data), part.size(), gpu::direction::upload);
}

void download(variable_state& here, address site, const range& part, std::byte* data) {
  here.device->copy_now(number(data), site + part.first, part.size(), gpu::direction::download);
}

range hull_of(const range_set& parts) {
  range hull{SIZE_MAX, 0};
  parts.within(all_bytes, [&](const range& each) { hull = hull.joined_with(each); });
  return hull;
}

}  // namespace

const std::byte* note_host_write(variable_state& here, const range& part, const void* data) {
  value_record& value = here.value;
  value.on_host.resize(here.size);
  value.known.add(part);
  value.written.add(part);
  value.lost.remove(part);
  value.on_device.remove(part);
  // A graph may write them again at any time, unseen.
  for (const graph_era& each : here.graphs) {
    if (each.is_alive()) each.written.within(part, [&](const range& again) { value.on_device.add(again); });
  }
  return static_cast<const std::byte*>(std::memcpy(&value.on_host[part.first], data, part.size()));
}

void note_device_write(variable_state& here, const range& part) {
  value_record& value = here.value;
  value.known.add(part);
  value.written.add(part);
  value.lost.remove(part);
  value.on_device.add(part);
}

token note_graph_write(variable_state& here, const range& part) {
  note_device_write(here, part);
  if (!has_live_graphs(here)) {
    here.graphs.clear();
    here.gone.clear();
  }
  if (here.graphs.empty() || here.graphs.back().found_before != here.found_so_far)
    here.graphs.push_back({here.found_so_far, make_token(), {}});
  here.graphs.back().written.add(part);
  return here.graphs.back().lent;
}

token note_graph_read(variable_state& here) {
  if (here.reading_graphs == nullptr) here.reading_graphs = make_token();
  return here.reading_graphs;
}

bool has_live_graphs(const variable_state& here) {
  return any(here.graphs, [](const graph_era& each) { return each.is_alive(); });
}

address authority(const variable_state& here) {
  // A graph that is older than the spare brings it up to date only if its launch is seen.
  bool is_spare_current = here.spare != 0;
  for (const graph_era& each : here.graphs) {
    if (each.is_alive() && each.found_before <= here.spare_order && !here.has_seen_replay)
      is_spare_current = false;
  }
  const found_copy* const oldest = oldest_copy(here);
  return is_spare_current || oldest == nullptr ? here.spare : oldest->where.start;
}

void put_written(const value_record& value, const range& stretch, std::byte* result) {
  if (value.on_host.empty()) return;
  value.written.within(stretch, [&](const range& part) {
    std::memcpy(result + (part.first - stretch.first), &value.on_host[part.first], part.size());
  });
}

void fetch_to_host(variable_state& here) {
  value_record& value = here.value;
  const address source = authority(here);
  if (value.on_device.empty()) return;
  if (source == 0) fail_because("the only copy that had its value has been unloaded", code::illegal_state);
  wait_for_writes(here);
  value.on_host.resize(here.size);
  download_each(*here.device, {source}, hull_of(value.on_device),
                [&](const range& stretch, const std::byte* data) {
                  value.on_device.within(stretch, [&](const range& part) {
                    std::memcpy(&value.on_host[part.first], data + (part.first - stretch.first), part.size());
                  });
                });
}

void provide_spare(engine& engine, variable_state& here, bool is_needed) {
  if (here.spare != 0 || here.device->is_given_back) return;
  const found_copy* const oldest = oldest_copy(here);
  const bool can_be_trusted =
      oldest != nullptr && oldest->is_permanent && !(here.kernels_may_write && here.has_several_copies());
  if (can_be_trusted && !is_needed) return;

  // It starts as a copy that no kernel has touched would be now.
  fetch_to_host(here);
  const range whole{0, here.size};
  bytes start(here.size);
  if (oldest != nullptr && !unchanged_bytes(here, *oldest, whole, nullptr, start.data()))
    download(here, oldest->where.start, whole, start.data());
  put_written(here.value, whole, start.data());
  const address spare = here.device->allocate_for_good(here.size);
  upload(here, spare, whole, start.data());

  const std::uint64_t id = here.device->driver.describe_memory(reinterpret_cast<void*>(spare)).allocation_id;
  note_address(engine, {spare, &here, 0, id}, here.size);
  here.spare = spare;
  here.spare_order = here.found_so_far++;
  list_sites(here);
}

address lasting_site(engine& engine, variable_state& here, address own) {
  if (!is_in_attached_module(here, own)) return own;
  provide_spare(engine, here, true);
  return here.spare != 0 ? here.spare : own;
}

bool initial_on_host(engine& engine, const variable_state& here, const range& part, std::byte* result) {
  const std::lock_guard lock(engine.mutex);
  for (const copy& each : here.shared.copies) {
    if (each.has_storage() || each.size != here.size) continue;
    std::memcpy(result, static_cast<const std::byte*>(each.placeholder) + part.first, part.size());
    return true;
  }
  return false;
}

// The bytes go through the host, because a copy on the device would wait for a full GPU.
void fill(engine& engine, variable_state& here, const vector<address>& added) {
  if (here.value.written.empty()) return;
  if (!here.value.on_device.empty()) provide_spare(engine, here);
  fetch_to_host(here);
  send_written(here, added);
}

// One upload for each site, however scattered the writes were.
void send_written(variable_state& here, const vector<address>& sites) {
  const value_record& value = here.value;
  const range hull = hull_of(value.written);
  bytes stretch(hull.size());
  for (const address site : sites) {
    if (!value.written.covers(hull)) download(here, site, hull, stretch.data());
    put_written(value, hull, stretch.data());
    upload(here, site, hull, stretch.data());
  }
}

void download_each(gpu_context& device, const vector<address>& sites, const range& part,
                   callback<void, const range&, const std::byte*> visit) {
  const entered inside(device.driver, device.handle);
  stream_handle stream = device.idle_stream().handle;
  const std::size_t step = std::min(part.size(), std::max<std::size_t>(staging::largest / sites.size(), 1));
  const staging::loan staged(device, sites.size() > 1 ? step * sites.size() : 0);
  bytes unstaged(staged.room == nullptr ? step * sites.size() : 0);
  std::byte* const room = staged.room != nullptr ? staged.room : unstaged.data();
  for (std::size_t first = part.first; first < part.end; first += step) {
    const range stretch{first, std::min(first + step, part.end)};
    for (std::size_t i = 0; i < sites.size(); ++i) {
      device.driver.copy(number(room + i * stretch.size()), sites[i] + first, stretch.size(),
                         gpu::direction::download, stream);
    }
    device.driver.finish(stream);
    visit(stretch, room);
  }
}

void note_initial_values(variable_state& here, const cuconst_image* caller, const cuconst_image* also) {
  // An only copy is worth it too if it is small, for a module that may be attached later.
  constexpr std::size_t small = 16 << 20;
  const bool is_needed = here.kernels_may_write && (here.has_several_copies() || here.size <= small) &&
                         !here.value.written.covers({0, here.size});
  vector<found_copy*> fresh;
  vector<address> sites;
  for (found_copy& each : here.copies) {
    const bool may_run = each.is_permanent || reach{reach::none, caller, also}.is_own(each.stub);
    if (!may_run || std::exchange(each.may_have_run, true) || !is_needed || each.where.start == 0) continue;
    fresh.push_back(&each);
    sites.push_back(each.where.start);
  }
  if (fresh.empty()) return;
  download_each(*here.device, sites, {0, here.size}, [&](const range& stretch, const std::byte* data) {
    for (found_copy* each : fresh) {
      const bool is_zeros = data[0] == std::byte{0} && std::memcmp(data, data + 1, stretch.size() - 1) == 0;
      if (!is_zeros) each->initial.resize(here.size);
      if (!is_zeros) std::memcpy(&each->initial[stretch.first], data, stretch.size());
      data += stretch.size();
    }
  });
  for (found_copy* each : fresh) each->has_initial = true;
}

bool unchanged_bytes(const variable_state& here, const found_copy& of, const range& stretch,
                     const std::byte* on_device, std::byte* result) {
  const value_record& value = here.value;
  if (!value.written.covers(stretch)) {
    // A copy that was the only one at its first launch has the initial value of a later one.
    const found_copy* model = &of;
    for (const found_copy& each : here.copies) model = model->has_initial ? model : &each;
    if (!model->has_initial) return false;
    if (model->initial.empty()) {
      std::memset(result, 0, stretch.size());
    } else {
      std::memcpy(result, &model->initial[stretch.first], stretch.size());
    }
  }
  put_written(value, stretch, result);
  if (on_device == nullptr) return true;
  value.on_device.within(stretch, [&](const range& part) {
    std::memcpy(result + (part.first - stretch.first), on_device + (part.first - stretch.first), part.size());
  });
  return true;
}

}  // namespace CUCONST_LIB
