// CUDA's own copies and memsets, where an end is in a shared variable: what each waits for, and when it reads
// its source. A plain copy takes the library's own way to all copies. Any other call is simply made once for
// each, which leaves its rules to CUDA.
#include <optional>

#include "changes.hpp"
#include "engine.hpp"
#include "value.hpp"
#include "write.hpp"

namespace CUCONST_LIB {
namespace {

// An end of a transfer. The variable is null if it is in none.
struct shared_end {
  variable* shared = nullptr;
  range part;
  site_byte named;  // if it was given as an address
};

shared_end shared_end_of(engine& engine, const cuconst_end& given, const char* verb) {
  shared_end found;
  cuconst_place start = given.place;
  std::size_t span = given.span;
  if (start.variable == nullptr) {
    found.named = site_at(engine, number(given.address));
    if (found.named.here == nullptr) return {};
    start = {&found.named.here->shared, found.named.offset};
    if (given.is_rough != 0) span = std::min(span, found.named.size - start.offset);
  }
  try {
    const std::lock_guard lock(engine.mutex);
    registry::check_range(verb, {{start.variable, 0}, SIZE_MAX}, start.offset, span);
  } catch (const failure& cause) {
    // CUDA's own call would go on into the next variable, so the code alone does not explain this.
    if (found.named.here != nullptr) warn_once(cause.message, cause.message);
    throw;
  }
  found.shared = static_cast<variable*>(start.variable);
  found.part = {start.offset, start.offset + span};
  return found;
}

// One transfer. As in CUDA, a symbol means the current device's variable, whatever the stream's device is.
class transferrer {
 public:
  transferrer(engine& engine, const cuconst_transfer& asked)
      : engine_(engine),
        asked_(asked),
        driver_(engine.driver()),
        current_(engine, current_context(engine, asked.route.caller)),
        source_(asked.from.address) {
    if (is_default(asked.route.stream)) return;
    context_handle of_stream = driver_.context_of(asked.route.stream);
    if (of_stream != current_.handle()) of_stream_.emplace(engine, of_stream, false);
  }

  // From now on the source is the copy that must be read.
  void choose_source(const shared_end& from) {
    variable_state& here = state_of(from);
    check_queued_choices(here);
    if (from.named.here == nullptr) find_some_copy(engine_, here, asked_.route.caller);
    address start = from.named.start;
    bool may_differ = false;
    {
      const turn mine(engine_, here);
      if (start == 0) start = own_site(here, asked_.from.address, asked_.route.caller);
      may_differ = copies_may_differ(here);
      if (!may_differ && from.named.here == nullptr) start = lasting_site(engine_, here, start);
    }
    if (may_differ) {
      const bool waits = read_waits();
      const lane stream(driver_, of_stream(), asked_.route.stream, waits && asked_.route.how == CUCONST_WAIT);
      start = waits && !stream.is_captured()
                  ? changed_site(engine_, {&here, from.part}, start, stream)
                  : queue_choice(engine_, {&here, from.part}, start, stream, asked_.route.caller);
    }
    source_ = reinterpret_cast<const void*>(start + from.part.first);
  }

  // To memory that is not shared.
  int copy_out() {
    if (asked_.call != nullptr) return asked_.call->make(asked_.call, nullptr, nullptr, source_);
    const source_kind kind = kind_of(asked_.to.address, asked_.from.span, device_to_host).value();
    const lane stream(driver_, of_stream(), asked_.route.stream, asked_.route.how == CUCONST_WAIT);
    driver_.copy(number(asked_.to.address), number(source_), asked_.from.span,
                 kind == source_kind::device ? gpu::direction::any : gpu::direction::download, stream.handle);
    if (asked_.route.how == CUCONST_WAIT) driver_.finish(stream.handle);
    return 0;
  }

  int write(const shared_end& to) {
    variable_state& here = state_of(to);
    check_queued_choices(here);
    const piece whole{{{to.shared, 0}, SIZE_MAX}, to.part.first, source_, to.part.size(), nullptr};
    write_request request{&whole, 1, asked_.route};
    if (const std::optional<source_kind> kind = kind_of(source_, whole.size, host_to_device)) {
      request.from = write_request::source::memory;
      request.memory = *kind;
      if (*kind == source_kind::pinned) request.for_kernels = memory_.for_kernels;
      if (request.path.how == CUCONST_WAIT) wait_for_source(here, request);
    } else {
      request.from = write_request::source::program_call;
      request.call = asked_.call;
      request.call_site = to.named.start;
      request.call_source = source_;
      // The call is made with the turn, so its wait for the stream must be over by then.
      if (request.path.how == CUCONST_WAIT && is_host_memory(source_)) wait_for_stream(here);
    }
    if (to.named.here == nullptr && (request.memory != source_kind::pageable || request.call != nullptr))
      find_a_copy_or_fail(here);
    try {
      write_in(engine_, request, here.owner, of_stream());
    } catch (const refused_call& refused) {
      return refused.status;
    }
    return 0;
  }

 private:
  const in_context& of_stream() const { return of_stream_ ? *of_stream_ : current_; }

  variable_state& state_of(const shared_end& end) const {
    return end.named.here != nullptr ? *end.named.here : current_.state_of(*end.shared);
  }

  void find_a_copy_or_fail(variable_state& here) const {
    if (const turn mine(engine_, here); here.copy_count() != 0) return;
    find_some_copy(engine_, here, asked_.route.caller);
    const turn mine(engine_, here);
    own_site(here, nullptr, asked_.route.caller);
  }

  // CUDA waits for a read into ordinary memory in any case, and for none into device memory.
  bool read_waits() const {
    const void* const destination = asked_.to.address;
    if (asked_.to.place.variable != nullptr || destination == nullptr) return false;
    const memory_kind kind = driver_.describe_memory(destination).kind;
    if (kind == memory_kind::unknown) return os::is_readable(destination);
    return kind == memory_kind::pinned && asked_.route.how == CUCONST_WAIT;
  }

  // The memory at the end that is not the variable's, if the library can make this copy itself. `with_host`
  // is the direction that it has if that is host memory.
  //
  // Memory that the GPU does not know need not be the host's: a graph's own allocation has no kind while it
  // is being captured. So unless the caller has said, the system is asked.
  std::optional<source_kind> kind_of(const void* pointer, std::size_t size, int with_host) {
    const auto leave_to_call = [&](const char* cause, int code) {
      if (asked_.call == nullptr) fail_because(cause, code);
      return std::nullopt;
    };
    constexpr int without_kernels = 1024;  // hipMemcpyDeviceToDeviceNoCU, which only asks for a way to copy
    const bool is_hint = CUCONST_DETAIL_IS_AMD && asked_.direction == without_kernels;
    const int direction = is_hint ? device_to_device : asked_.direction;
    if (direction != with_host && direction != device_to_device && direction != either_way)
      return leave_to_call("the direction of the copy does not fit a symbol", code::invalid_direction);
    if (pointer == nullptr)
      return leave_to_call("the other end of the copy is a null pointer", code::invalid_value);
    memory_ = driver_.describe_memory(pointer);
    if (size > memory_.end - number(pointer))
      return leave_to_call("the copy runs past the end of its other end's allocation", code::invalid_value);
    if (memory_.kind == memory_kind::pinned) return source_kind::pinned;
    if (memory_.kind == memory_kind::device || (direction != with_host && !os::is_readable(pointer)))
      return source_kind::device;
    if (direction == device_to_device)
      return leave_to_call("the other end of a device-to-device copy is not device memory",
                           code::invalid_value);
    return source_kind::pageable;
  }

  // CUDA's waiting copy reads host memory only when the stream gets there, and does not wait for device
  // memory.
  void wait_for_source(variable_state& here, write_request& request) const {
    if (request.memory == source_kind::device) {
      const lane is_not_captured(driver_, of_stream(), request.path.stream, true);
      // The host may change managed memory as soon as the call returns.
      if (asked_.call != nullptr && !os::is_readable(source_)) request.path.how = CUCONST_IN_ORDER;
      return;
    }
    wait_for_stream(here);
    request.memory = source_kind::pageable;  // its bytes are final, so take them now
  }

  void wait_for_stream(variable_state& here) const {
    const lane stream(driver_, of_stream(), asked_.route.stream, true);
    address site = 0;
    if (stream.handle != legacy_stream()) {
      const turn mine(engine_, here, {reach::started, asked_.route.caller});
      if (here.copy_count() != 0) site = own_site(here, nullptr, asked_.route.caller);
    }
    wait_as_a_copy_would(driver_, stream, site);
  }

  bool is_host_memory(const void* pointer) const {
    return pointer != nullptr && driver_.describe_memory(pointer).kind != memory_kind::device &&
           os::is_readable(pointer);
  }

  engine& engine_;
  const cuconst_transfer& asked_;
  gpu& driver_;
  const in_context current_;
  std::optional<in_context> of_stream_;
  const void* source_;
  memory_facts memory_;
};

}  // namespace

int transfer(engine& engine, const cuconst_transfer& asked) {
  const shared_end to = shared_end_of(engine, asked.to, "write");
  const shared_end from = shared_end_of(engine, asked.from, "read");
  if ((to.shared == nullptr && from.shared == nullptr) || to.part.size() == 0 || from.part.size() == 0)
    return asked.call != nullptr ? asked.call->make(asked.call, nullptr, nullptr, nullptr) : 0;
  const variable* about = from.shared != nullptr ? from.shared : to.shared;
  try {
    transferrer steps(engine, asked);
    if (from.shared != nullptr) steps.choose_source(from);
    if (to.shared == nullptr) return steps.copy_out();
    about = to.shared;
    return steps.write(to);
  } catch (const failure& cause) {
    if (to.shared != nullptr && engine.is_exiting(cause)) return 0;
    rethrow_as((about == to.shared ? "write " : "read ") + about->title, cause);
  }
}

address address_of(engine& engine, variable& shared, const void* placeholder, cuconst_image* caller) try {
  {
    const std::lock_guard lock(engine.mutex);
    registry::check_range("find", {{&shared, 0}, 0}, 0, 0);
  }
  const in_context inside(engine, current_context(engine, caller));
  variable_state& here = inside.state_of(shared);
  find_some_copy(engine, here, caller);
  const turn mine(engine, here);
  const address own = own_site(here, placeholder, caller);
  return here.kernels_may_write ? own : lasting_site(engine, here, own);
} catch (const failure& cause) {
  rethrow_as("find " + shared.title, cause);
}

}  // namespace CUCONST_LIB
