// A type is a tree: structs and arrays are its branches, and numbers and pointers its leaves.
#include "tool/elf/debug_types.hpp"

#include <dwarf.h>

#include <array>
#include <charconv>
#include <unordered_set>
#include <vector>

#include "tool/elf/debug_info.hpp"

namespace cuconst::tool {
namespace {

// The type of a variable, a member or an element, without its typedefs and qualifiers.
std::optional<Dwarf_Die> plain_type_of(Dwarf_Die& die) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &type) == nullptr ||
      dwarf_peel_type(&type, &type) != 0) {
    return std::nullopt;
  }
  // With -fdebug-types-section the entry only refers to the type's real one.
  Dwarf_Die real;
  return dwarf_formref_die(dwarf_attr(&type, DW_AT_signature, &attribute), &real) != nullptr ? real : type;
}

Dwarf_Word size_of(Dwarf_Die& type) {
  Dwarf_Word size = 0;
  return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

bool is_struct(int tag) { return tag == DW_TAG_structure_type || tag == DW_TAG_class_type; }

bool takes_room(Dwarf_Die& member) {
  const int tag = dwarf_tag(&member);
  return (tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
         dwarf_hasattr(&member, DW_AT_declaration) == 0;
}

// These two move `found` to the part of `type` that holds the byte at `offset`, and return that part's type.
std::optional<Dwarf_Die> enter_member(Dwarf_Die& type, std::uint64_t offset, field& found) {
  std::optional<Dwarf_Die> holder;
  for_each_child(type, [&](Dwarf_Die& member) {
    std::optional<Dwarf_Die> inner = takes_room(member) ? plain_type_of(member) : std::nullopt;
    const Dwarf_Word start = number_of(member, DW_AT_data_member_location);
    // A member comes after the base classes, and can lie in their padding.
    if (inner && dwarf_hasattr(&member, DW_AT_bit_size) == 0 &&
        offset - found.offset - start < size_of(*inner)) {
      holder = member;
    }
  });
  if (!holder) return std::nullopt;
  found.offset += number_of(*holder, DW_AT_data_member_location);
  if (const char* name = dwarf_diename(&*holder)) found.path.append(".").append(name);
  return plain_type_of(*holder);
}

std::optional<Dwarf_Die> enter_element(Dwarf_Die& type, std::uint64_t offset, field& found) {
  Dwarf_Word stride = size_of(type);
  for_each_child(type, [&](Dwarf_Die& range) {
    const bool counted = dwarf_hasattr(&range, DW_AT_count) != 0;
    const Dwarf_Word count =
        counted ? number_of(range, DW_AT_count) : number_of(range, DW_AT_upper_bound) + 1;
    stride = count != 0 ? stride / count : 0;
    if (stride == 0) return;
    const Dwarf_Word index = (offset - found.offset) / stride;
    found.offset += index * stride;
    found.path += "[" + std::to_string(index) + "]";
  });
  return stride != 0 ? plain_type_of(type) : std::nullopt;
}

std::optional<field> as_leaf(Dwarf_Die& type, field found) {
  const int tag = dwarf_tag(&type);
  const Dwarf_Word encoding = number_of(type, DW_AT_encoding);
  found.size = size_of(type);
  if (found.size == 0 || found.size > 8) return std::nullopt;
  if (tag == DW_TAG_pointer_type) {
    found.kind = field::form::pointer;
  } else if (tag == DW_TAG_enumeration_type) {
    found.kind = field::form::signed_integer;
    for_each_child(type, [&](Dwarf_Die& label) {
      const Dwarf_Word value =
          number_of(label, DW_AT_const_value) & (~Dwarf_Word{0} >> (64 - 8 * found.size));
      if (const char* name = dwarf_diename(&label)) found.labels.emplace(value, name);
    });
  } else if (tag != DW_TAG_base_type || (encoding == DW_ATE_float && found.size != 4 && found.size != 8)) {
    return std::nullopt;
  } else if (encoding == DW_ATE_float) {
    found.kind = field::form::floating;
  } else if (encoding == DW_ATE_boolean) {
    found.kind = field::form::boolean;
  } else if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char) {
    found.kind = field::form::signed_integer;
  }
  return found;
}

}  // namespace

Dwarf_Word number_of(Dwarf_Die& die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr_integrate(&die, attribute, &found), &value) == 0 ? value : 0;
}

std::optional<field> field_at(Dwarf_Die& variable, std::uint64_t offset) {
  field found;
  std::optional<Dwarf_Die> type = plain_type_of(variable);
  for (int depth = 0; type && depth < deepest_nesting; ++depth) {
    const int tag = dwarf_tag(&*type);
    if (!is_struct(tag) && tag != DW_TAG_array_type) return as_leaf(*type, std::move(found));
    type = is_struct(tag) ? enter_member(*type, offset, found) : enter_element(*type, offset, found);
  }
  return std::nullopt;
}

std::optional<bool> holds_function_pointer(Dwarf_Die& variable) {
  std::vector<Dwarf_Die> pending{variable};
  std::vector<Dwarf_Die> pointers;  // these are followed last, and what lies behind them proves nothing
  std::unordered_set<const void*> seen;
  bool is_complete = true;
  bool is_behind_pointer = false;
  while (!pending.empty() || !pointers.empty()) {
    if (pending.empty()) {
      pending.swap(pointers);
      is_behind_pointer = true;
    }
    std::optional<Dwarf_Die> type = plain_type_of(pending.back());
    pending.pop_back();
    is_complete &= type && dwarf_hasattr(&*type, DW_AT_declaration) == 0;  // `void` has no entry
    if (!type || !seen.insert(type->addr).second) continue;
    const int tag = dwarf_tag(&*type);
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_ptr_to_member_type) {
      // A class with virtual functions has a member that points to a table of such pointers.
      std::optional<Dwarf_Die> target = plain_type_of(*type);
      if (target && dwarf_tag(&*target) == DW_TAG_subroutine_type)
        return is_behind_pointer ? std::nullopt : std::optional(true);
      pointers.push_back(*type);
    } else if (tag == DW_TAG_array_type) {
      pending.push_back(*type);
    } else if (is_struct(tag) || tag == DW_TAG_union_type) {
      for_each_child(*type, [&](Dwarf_Die& member) {
        if (takes_room(member)) pending.push_back(member);
      });
    }
  }
  return is_complete ? std::optional(false) : std::nullopt;
}

std::optional<Dwarf_Die> innermost_type_of(Dwarf_Die& variable) {
  std::optional<Dwarf_Die> type = plain_type_of(variable);
  for (int depth = 0; type && depth < deepest_nesting; ++depth) {
    const int tag = dwarf_tag(&*type);
    if (tag != DW_TAG_array_type && tag != DW_TAG_pointer_type) break;
    type = plain_type_of(*type);
  }
  return type;
}

// A field's value is printed as C++ would spell it.
namespace {

template <class Number, class... Base>
std::string digits_of(Number number, Base... base) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, base...).ptr};
}

}  // namespace

std::string value_of(const field& what, bytes content) {
  std::uint64_t value = 0;
  std::memcpy(&value, content.sub(0, what.size).data(), what.size);
  if (const auto label = what.labels.find(value); label != what.labels.end()) return label->second;
  const std::uint64_t unused_bits = 64 - 8 * what.size;
  switch (what.kind) {
    case field::form::signed_integer:
      return digits_of(static_cast<std::int64_t>(value << unused_bits) >> unused_bits);
    case field::form::boolean:
      return value != 0 ? "true" : "false";
    case field::form::floating:
      return what.size == sizeof(float) ? digits_of(content.read<float>(0))
                                        : digits_of(content.read<double>(0));
    case field::form::pointer:
      return value != 0 ? "0x" + digits_of(value, 16) : "null";
    default:
      return digits_of(value);
  }
}

}  // namespace cuconst::tool
