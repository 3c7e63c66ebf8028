// A process with no GPU behind it. Tests play the driver's part: they load modules of PTX, and make the calls
// that CUPTI would show, with arguments laid out by the compiler as CUPTI's are.
#pragma once

#include <cuda.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "tool/device/fatbin.hpp"
#include "tool/observer/backlog.hpp"
#include "tool/test_folder.hpp"

namespace cuconst::tool::observer {

inline handle handle_number(std::uint64_t number) { return reinterpret_cast<handle>(number); }

// A fat binary with one entry of PTX. The observer follows only those that lie in a loaded file.
struct ptx_image {
  fatbin_wrapper wrapper;
  std::array<char, 2048> container;

  const void* hold(const std::string& body) {
    const std::string text = ".version 8.0\n.target sm_90\n" + body;
    container = {};
    const bytes all(container.data(), container.size());
    all.patch<std::uint64_t>(0, 0x00100001BA55ED50);
    all.patch<std::uint64_t>(8, container.size() - 16);
    all.patch<std::uint16_t>(16, fatbin_entry::ptx);
    all.patch<std::uint32_t>(20, 64);
    all.patch<std::uint64_t>(24, container.size() - 80);
    text.copy(&container[80], container.size() - 81);
    wrapper = {wrapper.expected_magic, wrapper.of_module, reinterpret_cast<std::uint64_t>(all.data()), 0};
    return &wrapper;
  }
};

// A module with a variable `v` of two ints, a kernel `k` that reads it, and a kernel `idle` that does not.
inline const std::string constant_module = R"(
.const .align 4 .b8 v[8];
.visible .entry k(.param .u32 a, .param .align 8 .b8 b[16]) { ld.const.v2.u32 {%r1, %r2}, [v]; ret; }
.visible .entry idle() { ret; })";

class scripted_process : public testing::Test {
 protected:
  struct file {
    handle library;
    handle kernel;
    std::uint64_t address;
  };
  struct launch_arguments {
    handle function;
    unsigned shape[7];
    handle stream;
    void** arguments;
    void** extra;
  };

  template <class Arguments>
  void call(const char* function, const Arguments& arguments) {
    const call_handler* handler = handler_for(function);
    ASSERT_NE(handler, nullptr) << function;
    const api_call made{process,    *thread,  current_context,
                        &arguments, function, is_per_thread_form(function)};
    if (!later->put_off(*handler, made)) {
      later->catch_up(process);
      later->judge(*handler, made);
    }
    thread->new_node = nullptr;
  }

  // For a function whose arguments all have eight bytes.
  template <class... Words>
  void call_with(const char* function, Words... words) {
    call(function, std::array<std::uint64_t, sizeof...(Words)>{std::uint64_t(words)...});
  }

  file load(const std::string& ptx = constant_module) {
    // The first places are those of `a` and `b`, and the rest are used in turn.
    static std::array<ptx_image, 8> images;
    ++loaded_;
    file made{handle_number(0x10000 + loaded_), handle_number(0x20000 + loaded_), 0};
    call_with("cuLibraryLoadData", &made.library,
              images.at(loaded_ < 3 ? loaded_ : 3 + loaded_ % 5).hold(ptx));
    call_with("cuLibraryGetKernel", &made.kernel, made.library, "k");
    return located(made);
  }

  // The same file in the current context.
  file located(file of) {
    of.address = next_address_ += 0x1000;
    call_with("cuLibraryGetGlobal", &of.address, 0, of.library, "v");
    return of;
  }

  void set(const file& to, int first, int second = 0) {
    const std::array<int, 2> value{first, second};
    call_with("cuMemcpyHtoD_v2", to.address, value.data(), sizeof value);
  }

  void expose(const file& copy) { call_with("cudaGetSymbolAddress_v3020", &copy.address); }

  void launch(const file& in, std::uint64_t pointer_argument = 0) {
    launch_on(nullptr, in, pointer_argument);
  }

  void launch_on(handle stream, const file& in, std::uint64_t pointer_argument = 0) {
    std::array<std::uint64_t, 2> structure{0, pointer_argument};
    int number = 0;
    std::array<void*, 2> arguments{&number, structure.data()};
    call("cuLaunchKernel", launch_arguments{in.kernel, {}, stream, arguments.data(), nullptr});
  }

  // Such as "stale 0:1>2;": the rule, the offset, and the first byte that was read and that was written.
  std::string sightings(bool of_unread_siblings = false) const {
    constexpr std::array names{"split", "stale", "unread"};
    std::string text;
    for (const sighting& each : read_journal(folder.path).sightings) {
      if ((each.cause == lag_cause::unread_sibling) == of_unread_siblings)
        text += spelled(names.at(std::size_t(each.cause)), each.values.first);
    }
    return text;
  }

  // The same for hazards, but for constants that are only zeros.
  std::string hazards() const {
    constexpr std::array names{"launch", "writes", "calls", "context", "device", "reset", "dead", "reused"};
    std::string text;
    for (const hazard& each : read_journal(folder.path).hazards) {
      if (each.kind != hazard::form::only_zeros)
        text += spelled(names.at(std::size_t(each.kind)), each.values.first);
    }
    return text;
  }

  static std::string spelled(const std::string& kind, const difference& found) {
    if (found.read.empty()) return kind + ";";
    return kind + " " + std::to_string(found.offset) + ":" + std::to_string(found.read.at(0)) + ">" +
           std::to_string(found.written.at(0)) + ";";
  }

  // Both files have 1.
  void start_in_step() {
    set(a, 1);
    set(b, 1);
  }

 private:
  std::size_t loaded_ = 0;
  std::uint64_t next_address_ = 0;

 protected:
  test_folder folder;
  journal log{folder.path};
  observed_process process{log};
  std::optional<backlog> later{std::in_place, UINT64_MAX};  // so it puts nothing off
  thread_state first_thread{{1, 0}};
  thread_state second_thread{{2, 0}};
  thread_state* thread = &first_thread;
  handle current_context = handle_number(1);
  file a = load();
  file b = load();
};

}  // namespace cuconst::tool::observer
