// The part of "does sharing cure it?" that depends on what else is shared: a namesake that the library would
// confuse with it, and the room in constant memory. `check` and `fix` each put their cures through a ledger
// in the same order, and so agree.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "tool/rules/finding.hpp"

namespace cuconst::tool {

struct objection {
  std::string reason;  // follows "because"
  std::string cure;
};

class cure_ledger {
 public:
  // Counts the copies of one declaration as shared, unless there is an objection. With `joins_lookalikes`, a
  // header of the same name in another folder is meant to be the same.
  std::optional<objection> admit(const variable& of, const copy_list& copies, bool joins_lookalikes = false);

  // Does that for a finding that says sharing cures it, and puts any objection in place of its advice.
  void review(finding& what, const variable& of);

 private:
  const copy* namesake_in_the_way(const variable& of, const copy& own, bool joins_lookalikes);
  bool take_room(const variable& of, const copy_list& copies);

  std::map<const variable*, copy_list> admitted_;  // the first copy of each declaration
  // By program, binary and header; under -rdc all the headers of a binary have one bank.
  std::map<std::tuple<std::string, std::string, std::string>, std::uint64_t> bank_bytes_;
};

}  // namespace cuconst::tool
