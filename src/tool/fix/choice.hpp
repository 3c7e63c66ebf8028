// Which declarations to share, from the binary alone. Whether one line is a cure is for the judge in
// rules/advice.hpp to say. This file puts the question, and adds what matters only once the line is written.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tool/rules/finding.hpp"
#include "tool/util/name_patterns.hpp"

namespace cuconst::tool::fix {

// One declaration that is to get the macro.
struct request {
  std::string variable;
  place declaration;
  place extern_declaration;  // the better place, under -rdc, since every file sees it
  std::set<std::string> binaries;
  std::set<std::string> sources;  // that have a copy
  bool device_linked = false;
  tool::severity severity = severity::error;  // of leaving it undone
};

struct choice {
  std::vector<request> requests;
  std::vector<finding> left;  // each with what to do by hand in `fix`
  std::vector<std::string> notes;
};

// `findings` are those of `check` for these facts. `named` matches the variables of --share.
choice choose(const program_facts& facts, const std::vector<finding>& findings, const name_patterns& named);

// A finding that says why the request is not met. Without `by_hand` it says to add the two lines.
finding left_to_user(const request& wanted, const std::string& reason, const std::string& by_hand = {});

}  // namespace cuconst::tool::fix
