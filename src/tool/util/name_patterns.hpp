// The variables that --ignore or --share names. A pattern is matched against the whole printed name:
// `*` stands for any run of characters and `?` for one, and spaces do not count.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuconst::tool {

class name_patterns {
 public:
  name_patterns() = default;
  // Each argument is one pattern, or several with commas between them.
  explicit name_patterns(const std::vector<std::string>& arguments);

  bool matches(std::string_view variable) const;
  const std::vector<std::string>& as_given() const { return given_; }

 private:
  std::vector<std::string> given_;
  std::vector<std::string> patterns_;
};

}  // namespace cuconst::tool
