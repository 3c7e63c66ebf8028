// Works out what an argument that CUDA refused as a symbol was meant to be. Old code passes a name as a
// string. And CUDA's C++ overloads take the address of their argument, so `&symbol`, a pointer to the symbol
// and a pointer to its name all arrive as the address of a pointer. The argument may be anything, so it is
// never dereferenced.
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "repair/calls.hpp"
#include "repair/table.hpp"

namespace cuconst::detail::repair {
namespace {

using cuconst::repair::symbol;
using cuconst::repair::table;

// Reads memory through a pipe, so that a bad address is an error and not a signal.
class careful_reader {
 public:
  careful_reader() {
    if (pipe2(ends_, O_CLOEXEC | O_NONBLOCK) != 0) ends_[0] = ends_[1] = -1;
  }
  careful_reader(const careful_reader&) = delete;
  careful_reader& operator=(const careful_reader&) = delete;
  ~careful_reader() {
    for (const int end : ends_) {
      if (end >= 0) close(end);
    }
  }

  // Up to `most` bytes, or as many as can be read.
  std::string bytes_at(std::uintptr_t address, std::size_t most) const {
    constexpr std::size_t page = 4096;
    std::string bytes;
    while (bytes.size() < most) {
      const std::size_t have = bytes.size();
      const std::size_t size = std::min(most - have, page - (address + have) % page);
      // The raw call, because a sanitizer would object to write() looking past the end of an object.
      if (syscall(SYS_write, ends_[1], address + have, size) != static_cast<long>(size)) break;
      bytes.resize(have + size);
      if (::read(ends_[0], &bytes[have], size) != static_cast<ssize_t>(size)) return {};
    }
    return bytes;
  }

 private:
  int ends_[2];
};

const void* by_name(table& known, const std::string& bytes, locate_function caller) {
  const std::size_t length = bytes.find('\0');
  if (length == 0 || length == bytes.npos) return nullptr;
  const std::string text = bytes.substr(0, length);
  const std::vector<const symbol*> matches = known.named(text);
  if (matches.empty()) return nullptr;

  const registry::variable* variable = known.shared(matches.front()->described.shadow);
  const bool is_one = std::all_of(matches.begin(), matches.end(), [&](const symbol* each) {
    return each == matches.front() || (each->copy != nullptr && each->copy->owner == variable);
  });
  if (is_one) {
    // Any copy of a shared variable will do, but the caller's runtime may know only its own.
    const auto own = std::find_if(matches.begin(), matches.end(),
                                  [&](const symbol* each) { return each->described.locate == caller; });
    return (own != matches.end() ? *own : matches.front())->described.shadow;
  }

  std::set<std::string> candidates;
  for (const symbol* each : matches)
    candidates.insert("'" + each->described.name + "' in " + each->described.unit);
  std::string list;
  for (const std::string& each : candidates) list += (list.empty() ? "" : "; ") + each;
  known.warn_once(
      "the string \"" + text + "\" is ambiguous, for it names " + list +
      ". Qualify it or pass the variable itself; if they are copies of one variable, add it to --share");
  return nullptr;
}

}  // namespace

const void* meant_by(const void* argument, locate_function caller) noexcept {
  constexpr std::size_t longest_name = 1024;
  const void* meant = nullptr;
  transfer::quietly([&] {
    table& known = cuconst::repair::process_table();
    const careful_reader memory;
    const std::string bytes = memory.bytes_at(reinterpret_cast<std::uintptr_t>(argument), longest_name);
    const void* pointer = nullptr;
    if (bytes.size() >= sizeof pointer) std::memcpy(&pointer, bytes.data(), sizeof pointer);

    const std::lock_guard lock(known.mutex);
    if (known.find(argument) != nullptr) return;
    meant = known.find(pointer) != nullptr ? pointer : by_name(known, bytes, caller);
    if (meant != nullptr) return;
    meant = by_name(known, memory.bytes_at(reinterpret_cast<std::uintptr_t>(pointer), longest_name), caller);
  });
  return meant;
}

}  // namespace cuconst::detail::repair
