// Reads the decorated names that Microsoft's compiler and clang-cl give to two functions of the macros:
//
//   named_<a::cuconst_line_3>::signature_<&a::x>   ??$signature_@$1?x@a@@3HA@?$named_@Ucuconst_line_3@a@@@...
//   type_signature<a::Params[4]>                   ??$type_signature@$$BY03UParams@a@@@detail@cuconst@@...
//
// A qualified name is its parts from the inside out, each ended by @, and then one more @. A digit stands for
// a part that has come before, counted from the name of the template whose argument this is.
#pragma once

#include <cuconst/detail/config.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace cuconst {
namespace names CUCONST_DETAIL_HIDDEN {
namespace microsoft {

inline bool is_decorated(std::string_view signature) { return signature.substr(0, 3) == "??$"; }

// The qualified name that follows `marker`. Empty if there is none, or if it has a template in it.
inline std::string name_after(std::string_view signature, std::string_view marker,
                              std::string_view template_name) {
  std::size_t at = signature.find(marker);
  if (at == signature.npos) return "";
  std::vector<std::string_view> seen{template_name};
  std::string name;
  for (at += marker.size(); at < signature.size() && signature[at] != '?';) {
    if (signature[at] == '@') return name;
    const auto digit = static_cast<std::size_t>(signature[at] - '0');
    if (digit > 9) seen.push_back(signature.substr(at, signature.find('@', at) - at));
    if (digit <= 9 && digit >= seen.size()) break;
    if (!name.empty()) name.insert(0, "::");
    name.insert(0, digit <= 9 ? seen[digit] : seen.back());
    at += digit <= 9 ? 1 : seen.back().size() + 1;
  }
  return "";
}

// In an instance of a variable template, the namespaces lie behind the template's arguments, which may be
// anything. So that name is the macro's namespace and the `written` name, without arguments.
inline std::string variable_in(std::string_view signature, std::string_view written) {
  std::string name = name_after(signature, "signature_@$1?", "signature_");
  if (!name.empty()) return name;
  if (written.substr(0, 2) == "::") return std::string(written.substr(2));
  name = name_after(signature, "?$named_@U", "named_");
  return name.substr(0, name.rfind("cuconst_line_")) + std::string(written);
}

// One word of the type, as other compilers would spell it, or nothing.
inline std::string type_in(std::string_view signature) {
  std::string_view type = signature.substr(signature.find('@') + 1);
  const auto skip = [&](std::string_view start) {
    const bool is_there = type.substr(0, start.size()) == start;
    if (is_there) type.remove_prefix(start.size());
    return is_there;
  };
  // An array is $$BY, its rank less one, and its sizes: each a digit, or letters that end in @.
  if (skip("$$BY") && !type.empty()) {
    for (int numbers = type[0] - '0' + 2; numbers > 0 && !type.empty(); --numbers)
      type.remove_prefix(type[0] <= '9' ? 1 : type.find('@') + 1);
  }
  if (skip("U") || skip("V") || skip("T") || skip("W4")) {
    skip("?$");
    return std::string(type.substr(0, type.find('@')));
  }
  if (skip("M")) return "float";
  if (skip("N")) return "double";
  if (skip("_N")) return "bool";
  const bool is_integer = skip("_J") || skip("_K") || (!type.empty() && type[0] >= 'C' && type[0] <= 'K');
  return is_integer ? "int" : "";
}

}  // namespace microsoft
}  // namespace CUCONST_DETAIL_HIDDEN
}  // namespace cuconst
