// Under -rdc a module id follows `__nv_static_<its length>_`. Without, it is part of a made-up namespace.
#include "tool/device/device_names.hpp"

#include <charconv>

#include "names/names.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

constexpr std::string_view rdc_static_prefix = "__nv_static_";

}  // namespace

std::string kernel_name(std::string_view device_name) {
  std::string name = names::printed(device_name);
  if (name.empty() || name.back() != ')') return name;
  int depth = 0;
  for (std::size_t at = name.size(); at-- > 0;) {
    depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
    if (depth != 0) continue;
    name.erase(at);
    break;
  }
  constexpr std::string_view result_type = "void ";
  return starts_with(name, result_type) ? name.substr(result_type.size()) : name;
}

bool is_rdc_static(std::string_view device_name) { return starts_with(device_name, rdc_static_prefix); }

// _ZL7gravity, _ZN3simL7gravityE or _ZN12_GLOBAL__N_17gravityE. nvcc has its own marks for these.
bool is_clang_static(std::string_view device_name) {
  if (!starts_with(device_name, "_ZN")) return starts_with(device_name, "_ZL");
  for (std::string_view rest = device_name.substr(3); !rest.empty();) {
    if (rest[0] == 'L' || starts_with(rest, "12_GLOBAL__N_1")) return true;
    std::size_t length = 0;
    const auto digits =
        static_cast<std::size_t>(std::from_chars(rest.begin(), rest.end(), length).ptr - rest.begin());
    if (digits == 0 || length > rest.size() - digits) return false;
    rest.remove_prefix(digits + length);
  }
  return false;
}

std::string source_in_name(std::string_view device_name) {
  if (is_rdc_static(device_name)) {
    const std::size_t end = device_name.find('_', rdc_static_prefix.size());
    return end == std::string_view::npos ? "" : source_in_module_id(device_name.substr(end + 1));
  }
  for (const std::string_view marker : {"_INTERNAL", "_GLOBAL__N_"}) {
    const std::size_t at = device_name.find(marker);
    if (at != std::string_view::npos) return source_in_module_id(device_name.substr(at + marker.size()));
  }
  return {};
}

std::string source_in_module_id(std::string_view id) {
  constexpr std::size_t hash_end = 10;
  if (id.size() <= hash_end || id[0] != '_' || id[hash_end - 1] != '_') return {};
  id.remove_prefix(hash_end);
  std::size_t length = 0;
  const auto digits =
      static_cast<std::size_t>(std::from_chars(id.begin(), id.end(), length).ptr - id.begin());
  if (digits == 0 || length >= id.size() - digits) return {};
  std::string file(id.substr(digits + 1, length));
  if (const std::size_t dot = file.rfind('_'); dot != std::string::npos) file[dot] = '.';
  return file;
}

}  // namespace cuconst::tool
