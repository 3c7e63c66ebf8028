// The driver cannot list a module's variables, so they are asked for by name. Device code is mangled by the
// Itanium ABI, on Windows too.
#include <algorithm>
#include <cuconst/detail/text_hash.hpp>

#include "registry.hpp"

namespace CUCONST_LIB {
namespace {

// "sim::grid" gives "3sim4grid".
std::string counted_words(std::string_view qualified) {
  std::string result;
  while (!qualified.empty()) {
    const std::string_view word = qualified.substr(0, qualified.find(':'));
    result += std::to_string(word.size()) + std::string(word);
    qualified.remove_prefix(std::min(word.size() + 2, qualified.size()));
  }
  return result;
}

// `rest` is the mangled name within that scope.
std::string in_scope(std::string_view scope, const std::string& rest) {
  return scope.empty() ? "_Z" + rest : "_ZN" + counted_words(scope) + rest + "E";
}

// A built-in type, a class at global scope, or a number, whose type is `integer`. Other arguments give a name
// that no module has.
std::string mangled_argument(std::string_view text, char integer) {
  // Each as g++ and as clang spell it, without spaces.
  constexpr std::string_view known =
      " true=Lb1E false=Lb0E bool=b char=c signedchar=a unsignedchar=h short=s shortint=s unsignedshort=t"
      " shortunsignedint=t int=i unsignedint=j long=l longint=l unsignedlong=m longunsignedint=m longlong=x"
      " longlongint=x unsignedlonglong=y longlongunsignedint=y float=f double=d ";
  if (const std::size_t at = known.find(" " + std::string(text) + "="); at != known.npos) {
    const std::string_view rest = known.substr(at + text.size() + 2);
    return std::string(rest.substr(0, rest.find(' ')));
  }
  if (text.find_first_not_of("-0123456789") != text.npos) return counted_words(text);
  const bool is_negative = text.substr(0, 1) == "-";
  return std::string{'L', integer} + (is_negative ? "n" : "") +
         std::string(text.substr(is_negative ? 1 : 0)) + "E";
}

// "<float,4>" gives "IfLi4EE".
std::string mangled_arguments(std::string_view list, char integer) {
  if (list.empty()) return "";
  std::string result = "I";
  for (list.remove_prefix(1); !list.empty();) {
    const std::string_view next = list.substr(0, list.find_first_of(",>"));
    result += mangled_argument(next, integer);
    list.remove_prefix(std::min(next.size() + 1, list.size()));
  }
  return result + "E";
}

module_name finder_in(std::string_view scope, const std::string& written) {
  return {in_scope(scope, "14cuconst_finderILi0EE") + "vPN14cuconst_module6place_ILy" +
              std::to_string(cuconst_module::text_hash(written.c_str())) + "EEE",
          true};
}

}  // namespace

vector<module_name> module_names(const variable& of) {
  const std::string_view qualified = of.name;
  const std::string_view stem = names::stem(qualified);
  const std::string list = names::without_spaces(qualified.substr(stem.size()));
  vector<module_name> result;
  if (qualified.find_first_of(":<") == qualified.npos) {
    result.push_back({std::string(qualified)});
  } else {
    // A compiler's text does not tell the type of a number.
    const std::size_t last = stem.rfind(':') + 1;
    for (const char integer : {'i', 'j', 'm'}) {
      const std::string name =
          in_scope(stem.substr(0, last), counted_words(stem.substr(last)) + mangled_arguments(list, integer));
      if (result.empty() || result.back().mangled != name) result.push_back({name});
    }
  }
  // A module that includes the header has the same macro. One with a macro of its own is likely to have it
  // beside the variable, or at global scope.
  const std::string arguments = of.macro_argument.substr(names::stem(of.macro_argument).size());
  const std::size_t last = stem.rfind(':') + 1;
  for (const module_name& next : {finder_in(of.macro_scope, of.macro_argument),
                                  finder_in(stem.substr(0, last), std::string(stem.substr(last)) + arguments),
                                  finder_in("", std::string(stem) + arguments)}) {
    const auto is_same = [&](const module_name& each) { return each.mangled == next.mangled; };
    if (!any(result, is_same)) result.push_back(next);
  }
  return result;
}

}  // namespace CUCONST_LIB
