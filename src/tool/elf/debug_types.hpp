// What DWARF tells of a variable's type: which member or element lies at an offset, whether any of them
// points to a function, and whether it can be copied as bytes.
#pragma once

#include <elfutils/libdw.h>

#include <optional>

#include "tool/elf/debug_info.hpp"

namespace cuconst::tool {

// Damaged DWARF can have cycles.
constexpr int deepest_nesting = 64;

template <class Visit>
void for_each_child(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

// 0 if the entry lacks the attribute.
Dwarf_Word number_of(Dwarf_Die& die, unsigned attribute);

// Nothing for padding, a union, or a type that is not described.
std::optional<field> field_at(Dwarf_Die& variable, std::uint64_t offset);

// Nothing if the type is not described in full, or leaves it open: it has a `void*`, or a pointer to
// something that points to functions in turn, as an object with virtual functions does.
std::optional<bool> holds_function_pointer(Dwarf_Die& variable);

// What is left of the type without its arrays, pointers, typedefs and qualifiers.
std::optional<Dwarf_Die> innermost_type_of(Dwarf_Die& variable);

}  // namespace cuconst::tool
