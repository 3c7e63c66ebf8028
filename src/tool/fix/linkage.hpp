// The edits that make a header's variable `static`, which is what the macro shares:
//
//   __device__ int x;            under -rdc, where each file that includes it defines the one variable
//   extern __constant__ int x;   without -rdc, where it becomes a private copy that the host cannot reach
//
// For the second, the file with the definition includes the header instead, and the initial value moves to
// the header. All of these throw `cannot_edit`.
#pragma once

#include <string>
#include <vector>

#include "tool/fix/change.hpp"
#include "tool/fix/declarations.hpp"
#include "tool/source/source_file.hpp"

namespace cuconst::tool::fix {

// `why` it cannot be done follows "and".
cannot_edit cannot_make_static(const std::string& why);

// By the word itself, or by a macro that the header defines so, or that is named so.
bool may_be_extern(const indexed_file& header, const declarator& declared);

void require_plain_extern(const declarator& declared);

change make_static(const indexed_file& header, const declarator& declared);

// The change to the header that gives it the initial value of the definition, if that has one.
std::vector<change> take_over_value(const declarator& declared, const indexed_file& owner,
                                    const declarator& definition);

// Of the whole statement.
change remove_definition(const indexed_file& owner, const declarator& definition);

// The offset at which the owner includes the header. `definition` is the first that goes.
std::size_t place_for_include(const indexed_file& owner, const declarator& definition);

}  // namespace cuconst::tool::fix
