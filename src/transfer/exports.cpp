// The functions that the public headers call. Each hands its work to the process's engine.
#include <cuconst/detail/calls.hpp>
#include <cuconst/detail/registration.hpp>
#include <exception>
#include <new>

#include "transfer/cuda_copy.hpp"
#include "transfer/loading.hpp"
#include "transfer/read.hpp"
#include "transfer/restore.hpp"
#include "transfer/write.hpp"

namespace cuconst::detail {
namespace {

using transfer::process_engine;
using transfer::quietly;

template <class Action>
cudaError_t as_status(std::size_t count, Action action) noexcept {
  try {
    if (count != 0) action();  // CUDA accepts an empty copy whatever its arguments
    return cudaSuccess;
  } catch (const error& problem) {
    if (process_engine().logging) transfer::warn(problem.what());
    return problem.code();
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  }
}

// From an address to the end of its variable.
extent rest_of(const volatile void* symbol) { return {place_of(symbol), SIZE_MAX}; }

registry::copy& as_copy(void* copy) { return *static_cast<registry::copy*>(copy); }

}  // namespace

announcement::announcement(const declaration& declared) noexcept {
  quietly([&] { copy_ = &transfer::announce(process_engine(), registry::describe(declared)); });
}

announcement::~announcement() {
  if (copy_ != nullptr) transfer::retire(process_engine(), as_copy(copy_));
}

activation::activation(const announcement& announced) noexcept : copy_(announced.copy_) {
  if (copy_ != nullptr) quietly([&] { transfer::activate(process_engine(), as_copy(copy_)); });
}

activation::~activation() {
  if (copy_ != nullptr) transfer::deactivate(process_engine(), as_copy(copy_));
}

void image_started(const void* inside) noexcept {
  quietly([&] { transfer::start_image(process_engine(), inside); });
}

void image_stopping(const void* inside) noexcept {
  quietly([&] { transfer::stop_image(process_engine(), inside); });
}

void image_closing(const void* inside) noexcept {
  quietly([&] { transfer::close_image(process_engine(), inside); });
}

place place_of(const volatile void* address) {
  transfer::engine& state = process_engine();
  const std::lock_guard lock(state.mutex);
  const place found = state.registry.place_of(address);
  if (found.variable != nullptr) return found;
  transfer::check_alone();
  registry::refuse(
      "the target is not a shared variable; declare it with CUCONST or add CUCONST_SHARE, and pass the "
      "variable "
      "itself, not a copy of it or a pointer to it",
      cudaErrorInvalidSymbol);
}

extent find(const char* name, std::size_t length) {
  transfer::engine& state = process_engine();
  transfer::check_alone();
  const std::lock_guard lock(state.mutex);
  registry::variable& found = state.registry.find({name, length});
  found.check_copies_agree();
  return {{&found, 0}, found.size};
}

const char* name_of(place start) noexcept {
  return start.variable != nullptr ? registry::variable_at(start).name.c_str() : "";
}

void check_type(extent target, std::size_t size, std::size_t alignment) {
  const std::lock_guard lock(process_engine().mutex);
  registry::registry::check_range("give a type to", target, 0, 0);
  const registry::variable& variable = registry::variable_at(target.start);
  if (size != target.size) {
    registry::refuse("cannot view " + variable.title() + ", which has " + std::to_string(target.size) +
                         " bytes, as a type of " + std::to_string(size),
                     cudaErrorInvalidValue);
  }
  if (alignment > variable.alignment) {
    registry::refuse("cannot view " + variable.title() + ", which is aligned to " +
                         std::to_string(variable.alignment) + " bytes, as a type aligned to " +
                         std::to_string(alignment),
                     cudaErrorInvalidValue);
  }
}

void check(const piece& part) {
  const std::lock_guard lock(process_engine().mutex);
  process_engine().registry.check(part);
}

void write(const piece* pieces, std::size_t count, route path) {
  transfer::write(process_engine(), {pieces, count, path});
}

void read(extent source, std::size_t offset, void* data, std::size_t size, route path) {
  transfer::read(process_engine(), source, offset, data, size, path);
}

void* hold(const piece* pieces, std::size_t count, route path) {
  if (path.how == manner::wait) path.how = manner::in_order;
  transfer::write_request request{pieces, count, path};
  request.hold = true;
  return transfer::write(process_engine(), request).release();
}

void release(void* claim) noexcept {
  const std::unique_ptr<transfer::claim> held(static_cast<transfer::claim*>(claim));
  if (held) transfer::release(process_engine(), *held);
}

void preload(route path) { transfer::preload(process_engine(), path); }

void restore(route path) { transfer::restore(process_engine(), path); }

cudaError_t copy_to(const volatile void* symbol, const void* source, std::size_t count, std::size_t offset,
                    cudaMemcpyKind kind, route path) noexcept {
  return as_status(count, [&] {
    transfer::copy_to(process_engine(), rest_of(symbol), source, count, offset, kind, path,
                      transfer::caller::library);
  });
}

cudaError_t copy_from(void* destination, const volatile void* symbol, std::size_t count, std::size_t offset,
                      cudaMemcpyKind kind, route path) noexcept {
  return as_status(count, [&] {
    transfer::copy_from(process_engine(), destination, rest_of(symbol), count, offset, kind, path);
  });
}

}  // namespace cuconst::detail
