// fnmatch does the matching. Its brackets and backslashes are turned off, because C++ names can hold them.
#include "tool/util/name_patterns.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "names/names.hpp"

namespace cuconst::tool {

name_patterns::name_patterns(const std::vector<std::string>& arguments) : given_(arguments) {
  for (const std::string& argument : arguments) {
    for (const std::string& item : names::split_list(argument)) {
      std::string& pattern = patterns_.emplace_back();
      for (const char c : names::without_spaces(item)) {
        if (c == '[' || c == '\\') pattern += '\\';
        pattern += c;
      }
    }
  }
}

bool name_patterns::matches(std::string_view variable) const {
  const std::string name = names::without_spaces(variable);
  const auto fits = [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  };
  return !name.empty() && std::any_of(patterns_.begin(), patterns_.end(), fits);
}

}  // namespace cuconst::tool
