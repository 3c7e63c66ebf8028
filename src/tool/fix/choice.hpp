// Which declarations to share. Whether sharing is a cure is for the judge in rules/advice.hpp and
// rules/ledger.hpp to say. This file puts the question, and decides whether the user must be asked first.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tool/rules/finding.hpp"
#include "tool/source/refused_symbols.hpp"
#include "tool/util/name_patterns.hpp"

namespace cuconst::tool::fix {

// Why a declaration is to become static; see linkage.hpp.
enum class static_for { nothing, device_link, extern_without_rdc };

// One declaration that is to be edited.
struct request {
  std::string variable;
  place declaration;
  place extern_declaration;  // the better place, under -rdc, since every file sees it
  place definition;          // that goes, with `extern_without_rdc`
  std::set<std::string> binaries;
  std::set<std::string> sources;  // that have a copy
  static_for linkage = static_for::nothing;
  bool needs_macro = true;
  bool device_linked = false;
  bool is_sibling = false;                    // it has no fault yet, and is shared only along with its header
  bool may_have_default = false;              // a binary shows no initial value of zero, but the text may
  tool::severity severity = severity::error;  // of leaving it undone
};

struct choice {
  std::vector<request> requests;
  std::vector<finding> left;  // each with what to do by hand in `fix`
  std::vector<std::string> notes;
};

// The filter for `gather`. It is wider than that of `check`, for the sake of siblings.
bool may_need_edit(const variable& of);

// Whether a kernel reads it and no upload is seen, so that the sources are worth a search for refused ones.
bool lacks_upload(const variable& of);

// `findings` are those of `check` for these facts, and `named` the variables of --share. The facts must
// still have the ignored variables, since one line may declare both such a variable and another.
choice choose(const program_facts& facts, const std::vector<finding>& findings,
              const std::set<std::string>& named, const refused_symbols& refused = {},
              const name_patterns& ignored = {});

// A finding that says why the request is not met. Without `by_hand` it says to add the two lines.
finding left_to_user(const request& wanted, const std::string& reason, const std::string& by_hand = {});

// The same where only the user knows whether the copies are meant to be one. That always counts as an error.
finding question_for_user(const request& wanted, const std::string& reason);

inline constexpr const char* keeps_default =
    "the file that writes its copy also uses it, and another may be meant to keep the initial value";

}  // namespace cuconst::tool::fix
