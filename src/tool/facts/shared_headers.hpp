// A macro knows its file only as __FILE__ spells it, which may be `params.h` in two folders. The library then
// joins the copies. Debug information has the folder in which each file was compiled, so the checker can find
// both headers, and tell a header's installed copy from another header by its text.
#pragma once

#include <unordered_map>

#include "tool/facts/examine.hpp"

namespace cuconst::tool {

class shared_headers {
 public:
  // Sets `header` and `header_text` of the copies whose group comes from several files.
  void compare(std::vector<examined_copy>& copies);

 private:
  const std::string& identity(const std::string& path);
  std::size_t hash_of_text(const std::string& path);

  std::unordered_map<std::string, std::string> identities_;
  std::unordered_map<std::string, std::size_t> hashes_;
};

}  // namespace cuconst::tool
