// The functions that the public headers call. Each passes its work through the C table, and turns the answer
// into a cuconst::error.
#include <cuconst/detail/calls.hpp>
#include <cuconst/detail/registration.hpp>

#include "../failure.hpp"

namespace CUCONST_DETAIL_NAMESPACE {

error::~error() = default;

namespace detail {
namespace {

template <class Entry, class... Arguments>
void call(Entry entry, Arguments... arguments) {
  cuconst_message message;
  if (const int code = entry(arguments..., &message))
    throw error(message.text, static_cast<gpu_status>(code));
}

// For cuconst::memcpy_to_symbol and its family. CUDA accepts an empty copy whatever its arguments.
gpu_status stand_in(bool is_write, const volatile void* symbol, const void* other_end, std::size_t count,
                    std::size_t offset, gpu_direction kind, route path) noexcept {
  if (count == 0) return {};
  cuconst_end shared{{}, const_cast<const void*>(symbol), count, 0};
  cuconst_message message;
  if (const int code = serving_table().place_of(symbol, &shared.place, &message)) {
    cuconst_lib::quietly([&] {
      cuconst_lib::warn_once("stand-in " + std::to_string(cuconst_lib::number(symbol)),
                             message.text + sizeof "cuconst:");
    });
    return static_cast<gpu_status>(code);
  }
  shared.place.offset = offset < SIZE_MAX - shared.place.offset ? shared.place.offset + offset : SIZE_MAX;
  const cuconst_end other{{}, other_end, count, 0};
  const cuconst_transfer asked{is_write ? shared : other, is_write ? other : shared, kind, path, nullptr};
  return static_cast<gpu_status>(serving_table().transfer(&asked));
}

}  // namespace

copy_announcement::copy_announcement(const cuconst_declaration& declared_, const char* signature_) noexcept
    : copy_(serving_table().announce(&declared_, signature_)) {}

copy_announcement::~copy_announcement() {
  if (copy_ != nullptr) serving_table().retire(copy_);
}

copy_activation::copy_activation(const copy_announcement& announced_) noexcept : copy_(announced_.copy_) {
  if (copy_ != nullptr) serving_table().activate(copy_);
}

copy_activation::~copy_activation() {
  if (copy_ != nullptr) serving_table().deactivate(copy_);
}

place place_of(const volatile void* address) {
  place found{};
  call(serving_table().place_of, address, &found);
  return found;
}

extent find(const char* name, std::size_t length) {
  extent found{};
  call(serving_table().find, name, length, &found);
  return found;
}

const char* name_of(place start) noexcept {
  return start.variable != nullptr ? serving_table().name_of(start.variable) : "";
}

void check_type(extent target, std::size_t size, std::size_t alignment) {
  call(serving_table().check_type, target, size, alignment);
}

void check(const piece& part) { call(serving_table().check, &part); }
void check_source(const piece& part) { call(serving_table().check_source, &part); }

void write(const piece* pieces, std::size_t count, route path) {
  call(serving_table().write, pieces, count, path, nullptr);
}

void* hold(const piece* pieces, std::size_t count, route path) {
  void* held = nullptr;
  call(serving_table().write, pieces, count, path, &held);
  return held;
}

void release(void* held) noexcept {
  if (held != nullptr) serving_table().release(held);
}

void read(extent source, std::size_t offset, void* data, std::size_t size, route path) {
  call(serving_table().read, source, offset, data, size, path);
}

void read_each(extent source, void (*take)(void*, const void*), void* taker, route path) {
  call(serving_table().read_each, source, take, taker, path);
}

void preload(route path) { call(serving_table().preload, path); }
void restore(route path) { call(serving_table().restore, path); }

void* attach(cuconst_loaded module, cuconst_image* caller) {
  void* attachment = nullptr;
  call(serving_table().attach, module, caller, &attachment);
  return attachment;
}

const char* attached_name(void* attachment, std::size_t index) noexcept {
  return attachment != nullptr ? serving_table().attached_name(attachment, index) : nullptr;
}

void detach(void* attachment) noexcept {
  if (attachment != nullptr) serving_table().detach(attachment);
}

gpu_status copy_to(const volatile void* symbol, const void* source, std::size_t count, std::size_t offset,
                   gpu_direction kind, route path) noexcept {
  return stand_in(true, symbol, source, count, offset, kind, path);
}

gpu_status copy_from(void* destination, const volatile void* symbol, std::size_t count, std::size_t offset,
                     gpu_direction kind, route path) noexcept {
  return stand_in(false, symbol, destination, count, offset, kind, path);
}

}  // namespace detail
}  // namespace CUCONST_DETAIL_NAMESPACE
