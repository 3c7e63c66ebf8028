#include "transfer/engine.hpp"

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "registry/rivals.hpp"

namespace cuconst::transfer {
namespace {

bool wants_log() {
  const char* setting = std::getenv("CUCONST_LOG");
  return setting != nullptr && *setting != 0 && std::string_view(setting) != "0";
}

}  // namespace

engine::engine(std::string driver_library) : devices(std::move(driver_library)), logging(wants_log()) {
  registry::look_for_rivals();
}

void check_alone() {
  if (const char* complaint = registry::rivalry()) registry::refuse(complaint, cudaErrorIllegalState);
}

void check_access(engine& state, const char* verb, const detail::extent& part, std::size_t offset,
                  std::size_t size) {
  check_alone();
  const std::lock_guard lock(state.mutex);
  registry::registry::check_range(verb, part, offset, size);
}

void blame(engine& state, const char* verb, const registry::variable& variable,
           const registry::failure& cause, const std::string& more) {
  const std::lock_guard lock(state.mutex);
  registry::refuse(std::string("cannot ") + verb + " " + variable.title() + more + ": " + cause.what(),
                   cause.code);
}

void warn(std::string message) noexcept {
  for (char& each : message) {
    if (static_cast<unsigned char>(each) < ' ' || each == '\x7f') each = '?';
  }
  constexpr std::string_view prefix = "cuconst: ";
  const bool has_prefix = message.compare(0, prefix.size(), prefix) == 0;
  std::fprintf(stderr, "%s%s\n", has_prefix ? "" : prefix.data(), message.c_str());
}

}  // namespace cuconst::transfer
