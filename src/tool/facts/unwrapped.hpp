// The linked files of a program that call CUDA, but were not linked with cuconst. Their calls go past the
// wrappers, so a write that one of them makes reaches one copy of a shared variable at most.
#pragma once

#include <list>
#include <map>
#include <optional>

#include "tool/facts/binary.hpp"
#include "tool/inputs/program.hpp"

namespace cuconst::tool {

class unwrapped_files {
 public:
  // `binaries` are those of the program's files that have been read already.
  unwrapped_files(const program& whole, std::deque<binary>& binaries)
      : program_(whole), binaries_(binaries) {}

  // Whether the program has one, or is a library whose unknown user may be one.
  bool may_exist();

  struct outcome {
    std::string file;
    bool writes = false;
    bool may_write = false;
  };
  // Null unless one of them has the function.
  const outcome* after(const hand_over& handed);

 private:
  const std::vector<host_code*>& all();

  const program& program_;
  std::deque<binary>& binaries_;
  std::optional<std::vector<host_code*>> all_;  // found on first use, which few programs come to
  std::list<host_code> without_modules_;
  bool has_unreadable_ = false;
  std::map<std::tuple<std::string_view, std::size_t, bool>, std::optional<outcome>> known_;
};

}  // namespace cuconst::tool
