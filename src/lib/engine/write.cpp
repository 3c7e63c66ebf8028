// A write from start to end: take the turn, order it, note it, send it, and wait if asked. `writer::run` is
// the outline.
#include "write.hpp"

#include <optional>

#include "engine.hpp"
#include "value.hpp"

namespace CUCONST_LIB {
namespace {

range range_of(const piece& part) {
  const std::size_t first = part.target.start.offset + part.offset;
  return {first, first + part.size};
}

bool waits(const write_request& request) {
  return request.kind != write_kind::hold &&
         (request.path.how == CUCONST_WAIT || request.path.how == CUCONST_EVERYWHERE);
}

class writer {
 public:
  writer(engine& engine, const write_request& request, context& meant, const in_context& inside)
      : engine_(engine),
        request_(request),
        stream_(engine.driver(), inside, request.path.stream, waits(request)) {
    list_targets(meant);
  }

  // Stops before any copy changes.
  void try_out() {
    const turn mine(engine_, targets_, count_, wanted(), stream_.handle);
    check();
  }

  hold* run() {
    engine_.storage.collect();
    if (stream_.is_captured()) prepare_capture();
    void* const kernel = load_kernel();
    hold* made = nullptr;
    {
      const turn mine(engine_, targets_, count_, wanted(), stream_.handle);
      check();
      for (const target& each : *this) {
        keep_context(*each.here);
        if (!is_on_host()) provide_spare(engine_, *each.here);
        order_before_write(engine_, each, stream_, request_.kind);
      }
      send(kernel);
      if (request_.kind == write_kind::hold) made = begin_hold(stream_, targets_, count_);
    }
    if (waits(request_) && request_.from != write_request::source::program_call) finish();
    return made;
  }

 private:
  const target* begin() const { return targets_; }
  const target* end() const { return targets_ + count_; }
  variable_state& first() const { return *targets_->here; }
  variable_state& state_of(std::size_t piece) const {
    return of_pieces_.empty() ? first() : *of_pieces_[piece];
  }

  // Whether the host has the bytes.
  bool is_on_host() const {
    return !stream_.is_captured() && request_.from != write_request::source::program_call &&
           request_.memory == source_kind::pageable;
  }

  reach wanted() const {
    if (stream_.is_captured()) return {reach::everything, request_.path.caller};
    return {is_on_host() ? reach::started : reach::in_use, request_.path.caller};
  }

  // Each variable once, though several pieces may be in it. A single piece allocates nothing.
  void list_targets(context& meant) {
    const auto target_of = [&](const piece& part) {
      return target{&meant.state_of(variable_of(part.target)),
                    request_.kind == write_kind::hold ? all_bytes : range_of(part)};
    };
    const std::lock_guard lock(engine_.mutex);
    only_ = target_of(request_.pieces[0]);
    if (request_.count == 1) return;
    map<variable_state*, range> parts;
    for (std::size_t i = 0; i < request_.count; ++i) {
      const target next = target_of(request_.pieces[i]);
      include(parts, next);
      of_pieces_.push_back(next.here);
    }
    for (const auto& [here, part] : parts) several_.push_back({here, part});
    targets_ = several_.data();
    count_ = several_.size();
  }

  // A variable may have come back with another size since the pieces were checked.
  void check() const {
    for (std::size_t i = 0; i < request_.count; ++i) {
      if (range_of(request_.pieces[i]).end > state_of(i).size)
        fail_because("it was loaded again with another size", code::invalid_value);
    }
    for (const target& each : *this) require_code(*each.here);
  }

  // A plug-in's runtime takes the context with it if it was the last to use it, and the value would go too.
  static void keep_context(variable_state& here) {
    gpu_context& device = *here.device;
    if (device.is_retained || !device.facts.is_primary) return;
    for (const found_copy& each : here.copies) {
      if (each.is_permanent) return;
    }
    device.driver.retain(device.facts.device);
    device.is_retained = true;
  }

  void prepare_capture() const {
    engine_.has_graph_writes = true;
    const bool scatters = request_.path.how == CUCONST_SCATTER;
    if (scatters) engine_.has_captured_scatter = true;
    if (engine_.sees_graphs && !scatters) return;
    for (const target& each : *this) keep_plugins_for_graph(engine_, each.here->shared, request_.path.caller);
  }

  // The kernel is asked for by `scatter`, and otherwise only makes a graph faster. Once a kernel of the
  // program's may be running it is too late to load it, so launch.cpp has done that.
  void* load_kernel() const {
    const bool scatters = request_.path.how == CUCONST_SCATTER;
    const bool could_fetch = stream_.is_captured() && request_.for_kernels != 0 &&
                             request_.pieces[0].size <= largest_fetched && stream_.owner == &first().owner;
    if (!scatters && !could_fetch) return nullptr;
    shared_ptr<gpu_context> device;
    bool may_load = true;
    {
      const turn mine(engine_, first(), wanted());
      device = first().device;
      if (!scatters && first().sites.size() < fewest_fetched_for) return nullptr;
      for (const found_copy& each : first().copies) may_load = may_load && !each.may_have_run;
    }
    if (scatters) return device->load_scatter();
    if (may_load) device->try_to_load_scatter();
    return device->scatter;
  }

  // A value is sent from our own copy of it: if the caller's were pinned, the GPU would read it after we
  // return.
  void note_and_plan() {
    plan& layout = first().buffers.layout;
    layout.clear();
    for (std::size_t i = 0; i < request_.count; ++i) {
      const piece& part = request_.pieces[i];
      if (part.size == 0) continue;
      variable_state& here = state_of(i);
      const void* data = part.data;
      if (is_on_host()) {
        data = note_host_write(here, range_of(part), part.data);
      } else if (stream_.is_captured()) {
        tokens_.push_back(note_graph_write(here, range_of(part)));
      } else {
        note_device_write(here, range_of(part));
      }
      layout.add(here.sites, range_of(part).first, data, part.size);
    }
    layout.join();
  }

  // Returns where the graph has that many bytes on the device.
  address leave_with_graph(std::size_t size) {
    for (const target& each : *this) tokens_.push_back(captured_end_token(*each.here, stream_));
    return engine_.storage.keep(first().device, stream_.graph, std::move(tokens_), size);
  }

  strategy send_bytes(void* kernel) {
    gpu_context& device = *first().device;
    plan& layout = first().buffers.layout;
    sender out(device, first().buffers, stream_);
    const address payload = number(layout.pack());
    const bool is_value = request_.from == write_request::source::value;
    address stored = 0;
    if (stream_.is_captured())
      stored = leave_with_graph(is_value || kernel != nullptr ? layout.payload_size() : 0);
    if (stored != 0 && is_value)
      device.copy_now(stored, payload, layout.payload_size(), gpu::direction::upload);

    if (request_.path.how == CUCONST_SCATTER) return out.scatter(payload, stored, kernel);
    if (stored != 0) return is_value ? out.capture(stored) : out.fetch(request_.for_kernels, stored, kernel);
    // Another context's stream takes only plain copies, which is how a source on the device is sent.
    return out.send(payload, stream_.owner != &first().owner ? source_kind::device : request_.memory);
  }

  int call_for(address site) const {
    const auto* const to = reinterpret_cast<const void*>(site + targets_->part.first);
    return request_.call->make(request_.call, nullptr, to, request_.call_source);
  }

  // Returns the name of the strategy.
  const char* send_to_copies(void* kernel) {
    if (request_.from != write_request::source::program_call) {
      note_and_plan();
      return first().buffers.layout.runs().empty() ? "kept for later" : name_of(send_bytes(kernel));
    }
    // If the runtime refuses the first call, nothing has been written.
    const address own =
        request_.call_site != 0 ? request_.call_site : own_site(first(), nullptr, request_.path.caller);
    if (const int status = call_for(own)) throw refused_call{status};
    note_and_plan();
    if (stream_.is_captured()) leave_with_graph(0);
    for (const site& each : first().sites) {
      const int status = each.start != own ? call_for(each.start) : 0;
      if (status != 0) fail_because("the runtime refused the call for another copy", status);
    }
    return "repeat";
  }

  void send(void* kernel) {
    const char* how = nullptr;
    try {
      std::optional<gate::pass> alone;
      if (!stream_.is_captured() && (request_.count > 1 || first().sites.size() > 1)) {
        alone.emplace(engine_.stream_gate, gate::side::write, first().device->driver, stream_.owner_handle,
                      stream_.handle);
      }
      how = send_to_copies(kernel);
      for (const target& each : *this) order_after_write(each, stream_, request_.kind);
    } catch (const failure& cause) {
      fail_because(cause.message + "; the copies may now differ, until the next whole write", cause.code);
    }
    if (engine_.is_logging) log(how);
  }

  void finish() const {
    engine_.driver().finish(stream_.handle);
    for (const target& each : *this) {
      std::uint64_t own = stream_.id;
      each.here->writing_stream.compare_exchange_strong(own, 0);
    }
  }

  void log(const char* how) const {
    for (std::size_t i = 0; i < request_.count; ++i) {
      const variable_state& here = state_of(i);
      const range part = range_of(request_.pieces[i]);
      const std::size_t copies = here.copy_count();
      warn((stream_.is_captured() ? "captured " : "wrote ") + std::to_string(part.size()) +
           " bytes at offset " + std::to_string(part.first) + " of " + here.shared.title + " to " +
           std::to_string(copies) + (copies == 1 ? " copy" : " copies") + " on device " +
           std::to_string(here.device->facts.device) + " [" + how + "]");
    }
  }

  engine& engine_;
  const write_request& request_;
  const lane stream_;
  target only_;
  vector<target> several_;
  vector<variable_state*> of_pieces_;
  const target* targets_ = &only_;
  std::size_t count_ = 1;
  vector<token> tokens_;
};

// A device that none of the files has code for is left out, unless they all are.
void write_everywhere(engine& engine, const write_request& request) {
  const vector<context_handle> handles = all_contexts(engine, request.path.caller);
  vector<context_handle> able;
  for (context_handle each : handles) {
    try {
      const in_context inside(engine, each);
      writer(engine, request, *inside, inside).try_out();
      able.push_back(each);
    } catch (const failure& cause) {
      if (cause.code != code::no_code || (able.empty() && each == handles.back())) throw;
    }
  }
  for (context_handle each : able) {
    const in_context inside(engine, each);
    write_in(engine, request, *inside, inside);
  }
}

}  // namespace

hold* write_in(engine& engine, const write_request& request, context& meant, const in_context& inside) {
  return writer(engine, request, meant, inside).run();
}

void keep_plugins_for_graph(engine& engine, const variable& shared, const cuconst_image* caller) {
  vector<std::string> paths;
  {
    const std::lock_guard lock(engine.mutex);
    for (const copy& each : shared.copies) {
      // The caller's own graph would need its copy without the library too.
      if (!each.is_active || each.in->stub == caller || each.in->closer != 0) continue;
      if (each.module != nullptr) {
        each.module->is_in_fixed_graph = true;
      } else if (!std::exchange(each.in->span.is_permanent, true)) {
        paths.push_back(each.in->span.path);
      }
    }
  }
  for (const std::string& each : paths) os::keep_loaded(each);
}

hold* write(engine& engine, const piece* pieces, std::size_t count, const cuconst_route& path,
            bool and_hold) {
  if (count == 0) return nullptr;
  {
    const std::lock_guard lock(engine.mutex);
    for (std::size_t i = 0; i < count; ++i) engine.shared.check(pieces[i]);
  }
  const write_request request{pieces, count, path, and_hold ? write_kind::hold : write_kind::plain};
  try {
    if (path.how != CUCONST_EVERYWHERE) {
      const in_context inside(engine, path);
      return write_in(engine, request, *inside, inside);
    }
    if (and_hold) fail_because("a hold is on one stream, not on all devices", code::invalid_value);
    write_everywhere(engine, request);
    return nullptr;
  } catch (const failure& cause) {
    if (engine.is_exiting(cause)) return nullptr;
    const std::string& title = cause.title != nullptr ? *cause.title : variable_of(pieces[0].target).title;
    bool has_others = false;
    for (std::size_t i = 0; i < count; ++i) has_others |= &variable_of(pieces[i].target).title != &title;
    rethrow_as((and_hold ? "hold " : "write ") + title + (has_others ? " and the rest of its batch" : ""),
               cause);
  }
}

}  // namespace CUCONST_LIB
