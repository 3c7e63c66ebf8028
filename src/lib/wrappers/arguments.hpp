// What a call's arguments mean, in a form that lets the engine make the call again with others.
#pragma once

#include "../containers.hpp"
#include "wrap.hpp"

#if CUCONST_DETAIL_IS_AMD
#define CUCONST_IN_DEVICE_MEMORY hipMemoryTypeDevice
#define CUCONST_IN_ANY_MEMORY hipMemoryTypeUnified
#else
#include <cuda.h>
#define CUCONST_IN_DEVICE_MEMORY CU_MEMORYTYPE_DEVICE
#define CUCONST_IN_ANY_MEMORY CU_MEMORYTYPE_UNIFIED
#endif

namespace CUCONST_LIB {
namespace wrappers {

// One end of a copy. It points to the argument that has the address, so that the engine can replace that.
struct end {
  void* argument = nullptr;
  size_t span = 0;
  bool is_rough = false;

  const void* address() const {
    const void* value = nullptr;
    if (argument != nullptr) std::memcpy(&value, argument, sizeof value);
    return value;
  }
  cuconst_end described() const { return {{}, address(), span, is_rough ? 1 : 0}; }
};

struct ends {
  end to;
  end from = {};
  int direction = CUCONST_NOT_PLAIN;

  bool may_be_shared() const { return may_be_in_site(to.address()) || may_be_in_site(from.address()); }
};

// From the first byte of some rows to the last.
inline size_t span_of(size_t pitch, size_t width, size_t height) {
  return width == 0 || height == 0 ? 0 : (height - 1) * pitch + width;
}

// Where the span is not worth working out.
inline end somewhere_after(void* argument) { return {argument, SIZE_MAX, true}; }

// For a call whose arguments are in a struct. It is given a copy of that, which the engine may change.
template <class Struct>
struct copied_ends : ends {
  template <class Pointer>
  copied_ends(Pointer& given, ends (*find)(Struct&)) : ends{} {
    if (given == nullptr) return;
    std::memcpy(&copy, given, sizeof copy);
    given = &copy;
    static_cast<ends&>(*this) = find(copy);
  }
  copied_ends(const copied_ends&) = delete;
  copied_ends& operator=(const copied_ends&) = delete;

  Struct copy;
};

// cudaMemcpy3DParms, or its form for peers.
template <class Copy>
ends ends_in_3d(Copy& copy) {
  return {somewhere_after(&copy.dstPtr.ptr), somewhere_after(&copy.srcPtr.ptr)};
}

// One of the driver's structs for a copy. The members that its memory types do not choose may hold anything.
template <class Copy>
ends ends_in_driver_copy(Copy& copy) {
  const auto is_on_device = [](int type) {
    return type == CUCONST_IN_DEVICE_MEMORY || type == CUCONST_IN_ANY_MEMORY;
  };
  return {is_on_device(copy.dstMemoryType) ? somewhere_after(&copy.dstDevice) : end{},
          is_on_device(copy.srcMemoryType) ? somewhere_after(&copy.srcDevice) : end{}};
}

// The program's call, with its arguments where the wrapper has them.
class program_call : public cuconst_call {
 public:
  explicit program_call(callback<status> make_it, const ends& of = {}, void* node = nullptr)
      : cuconst_call{make_with}, make_(make_it), arguments_{node, of.to.argument, of.from.argument} {}

  // What the wrapper returns, given what the engine did.
  status conclude(int code, family of) {
    // The runtime will refuse the call for the same reason, with all that follows, such as the end of a
    // capture. But it might let a copy run past the variable's end.
    if (!was_made_ && is_runtimes_own(code) && code != code::invalid_value)
      make_with(this, nullptr, nullptr, nullptr);
    return last_ != success ? last_ : noted(code, of);
  }

 private:
  static int make_with(cuconst_call* self, void* node, const void* to, const void* from) {
    auto& call = *static_cast<program_call*>(self);
    const void* const wanted[] = {node, to, from};
    const void* own[3] = {};
    const auto is_replaced = [&](int which) {
      return wanted[which] != nullptr && call.arguments_[which] != nullptr;
    };
    for (int i = 0; i < 3; ++i) {
      if (is_replaced(i)) std::memcpy(&own[i], call.arguments_[i], sizeof own[i]);
      if (is_replaced(i)) std::memcpy(call.arguments_[i], &wanted[i], sizeof own[i]);
    }
    call.was_made_ = true;
    call.last_ = call.make_();
    for (int i = 0; i < 3; ++i) {
      if (is_replaced(i)) std::memcpy(call.arguments_[i], &own[i], sizeof own[i]);
    }
    return call.last_;
  }

  callback<status> make_;
  void* arguments_[3];
  bool was_made_ = false;
  status last_ = success;
};

inline status transfer(const ends& of, const cuconst_route& path, family caller, program_call&& call) {
  const cuconst_transfer asked{of.to.described(), of.from.described(), of.direction, path, &call};
  return call.conclude(serving_table().transfer(&asked), caller);
}

// A copy or a memset. The ends point to some of the arguments.
template <class... Parameters, class... Arguments>
status transfer(const ends& of, family caller, int how, stream_t stream, status (*real)(Parameters...),
                Arguments&... arguments) {
  if (!of.may_be_shared()) return real(arguments...);
  const auto make = [&]() CUCONST_TINY { return real(arguments...); };
  return transfer(of, route(caller, how, stream), caller, program_call(make, of));
}

// `kernel` is a kernel's host function, or null for one of this image's. The route has no stream if the call
// only names the kernel.
template <class... Parameters, class... Arguments>
status launch_by_engine(const void* kernel, void* runnable, const cuconst_route& path, family caller,
                        status (*real)(Parameters...), Arguments&... arguments) {
  const auto make = [&]() CUCONST_TINY { return real(arguments...); };
  program_call call(make);
  return call.conclude(serving_table().launch(kernel, runnable, &path, &call), caller);
}

// The route of a call that only names a kernel.
inline cuconst_route only_naming() { return {nullptr, CUCONST_IN_ORDER, &CUCONST_DETAIL_IMAGE}; }

}  // namespace wrappers
}  // namespace CUCONST_LIB
