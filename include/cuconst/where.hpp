// The last argument of a write: on which device it happens, in which order, and whether the call waits.
#pragma once

#include <cuconst/detail/runtime.hpp>
#include <type_traits>

#if !CUCONST_DETAIL_HAS_CXX17
#error "this cuconst header needs C++17 or later; <cuconst/declare.hpp> alone takes C++11"
#endif

namespace CUCONST_DETAIL_NAMESPACE {

class where;

namespace detail {

using route = cuconst_route;

template <bool PerThread>
route route_of(gpu_stream stream, int how) noexcept {
  return {named_stream<PerThread>(stream), how, &CUCONST_DETAIL_IMAGE};
}

struct all_devices_tag {
  explicit all_devices_tag() = default;
};

// Reaches the private parts of the public classes.
struct access {
  template <class Made, class Inner>
  static Made make(const Inner& inner) noexcept {
    return Made(inner);
  }
  template <class Outer>
  static auto inner(const Outer& outer) noexcept {
    return outer.inner_;
  }
  static route inner(const where& outer) noexcept;
};

}  // namespace detail

// Every device, each on its default stream. The call waits, and leaves the current device as it was.
inline constexpr detail::all_devices_tag all_devices{};

class where {
 public:
  // The current device, on the calling file's default stream. The call waits for that stream.
  template <bool PerThread = CUCONST_DETAIL_PER_THREAD>
  where() noexcept : inner_(detail::route_of<PerThread>(nullptr, CUCONST_WAIT)) {}

  // The stream's device, in the stream's order. The call does not wait.
  template <bool PerThread = CUCONST_DETAIL_PER_THREAD>
  where(detail::gpu_stream stream) noexcept : inner_(detail::route_of<PerThread>(stream, CUCONST_IN_ORDER)) {}

  // The same for a wrapper class that converts to a stream.
  template <class Stream, bool PerThread = CUCONST_DETAIL_PER_THREAD,
            std::enable_if_t<
                std::is_class_v<Stream> && std::is_convertible_v<const Stream&, detail::gpu_stream>, int> = 0>
  where(const Stream& stream) : inner_(detail::route_of<PerThread>(stream, CUCONST_IN_ORDER)) {}

  template <bool PerThread = CUCONST_DETAIL_PER_THREAD>
  where(detail::all_devices_tag) noexcept
      : inner_(detail::route_of<PerThread>(nullptr, CUCONST_EVERYWHERE)) {}

 private:
  friend struct detail::access;
  explicit where(const detail::route& route) noexcept : inner_(route) {}
  detail::route inner_;
};

inline detail::route detail::access::inner(const where& outer) noexcept { return outer.inner_; }

// In the stream's order, by a kernel that costs the same for any number of copies. It has never given a stale
// read, but NVIDIA does not sanction writing constants from a kernel. Under HIP the write throws.
template <bool PerThread = CUCONST_DETAIL_PER_THREAD>
where scatter(detail::gpu_stream stream) noexcept {
  return detail::access::make<where>(detail::route_of<PerThread>(stream, CUCONST_SCATTER));
}

}  // namespace CUCONST_DETAIL_NAMESPACE
