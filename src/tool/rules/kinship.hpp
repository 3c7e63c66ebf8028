// Two copies of one name may come from one declaration, or be unrelated statics. `cuconst check` and `cuconst
// run` both decide that here, and with it how grave a split between the two is.
#pragma once

#include <string_view>

#include "tool/rules/finding.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {

enum class kinship { one_variable, unknown, unrelated };

// The declarations are empty without debug information.
inline kinship kinship_of(const copy& one, const copy& other) {
  if (one.was_extern || other.was_extern) return kinship::one_variable;
  if (are_joined(one, other)) return kinship::one_variable;
  // The library's doubt is about one header under two names, or a macro in each .cu file.
  const bool library_doubts = !one.by_macro.doubt.empty() && !other.by_macro.doubt.empty();
  const place& here = one.declaration;
  const place& there = other.declaration;
  if (!here.file.empty() && !there.file.empty()) {
    if (here == there) return kinship::one_variable;
    // Adding the #include moves the declaration, in the files that have been rebuilt since.
    if (here.file == there.file && one.is_shared() != other.is_shared()) return kinship::one_variable;
    // A header and its installed copy differ only in their folders.
    const bool differ = here.line != there.line || base_name(here.file) != base_name(there.file);
    if (differ && !library_doubts) return kinship::unrelated;
  }
  if (one.is_shared() && other.is_shared() && !library_doubts) return kinship::unrelated;
  return one.initial == other.initial || !one.has_storage() || !other.has_storage() ? kinship::unknown
                                                                                    : kinship::unrelated;
}

struct verdict {
  severity level = severity::warning;
  std::string_view doubt = {};  // why it is only a warning
};

inline constexpr std::string_view declarations_differ =
    "the copies have different declarations, and may be unrelated";

// For a copy that is certainly read and never written, while a sibling is written. That is an error if the
// two are provably one variable, or if the written value goes nowhere, for then it can only have been meant
// for the other.
inline verdict weigh_split(kinship kin, bool value_goes_nowhere) {
  if (kin == kinship::one_variable || value_goes_nowhere) return {severity::error};
  if (kin == kinship::unrelated) return {severity::warning, declarations_differ};
  return {severity::warning,
          "the copies may be unrelated variables of one name; host debug information (-g) tells"};
}

}  // namespace cuconst::tool
