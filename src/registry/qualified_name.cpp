#include "registry/qualified_name.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string_view>

namespace cuconst::registry {
namespace {

// The text after the first `before` and up to the last `after`, or all of it if they are not there.
std::string between(std::string_view text, std::string_view before, std::string_view after) {
  const std::size_t start = text.find(before);
  const std::size_t end = text.rfind(after);
  if (start == text.npos || end == text.npos || end < start + before.size()) return std::string(text);
  return std::string(text.substr(start + before.size(), end - start - before.size()));
}

// Drops what only one of the two spellings has.
std::string tidy(std::string name) {
  for (std::size_t at = 0; (at = name.find("[abi:")) != name.npos;) {
    const std::size_t end = name.find(']', at);
    name.erase(at, end == name.npos ? end : end - at + 1);
  }
  while (!name.empty() && name.back() == ' ') name.pop_back();
  return name;
}

}  // namespace

std::string qualified_name(const char* signature) {
  const std::string_view text = signature;
  if (text.substr(0, 2) != "_Z") return tidy(between(text, "variable = ", "]"));

  const std::string mangled(text.substr(0, text.find('.')));  // link-time optimisation adds a suffix
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? tidy(between(plain.get(), "signature_of<", ">()")) : mangled;
}

}  // namespace cuconst::registry
