// Where a file declares something at namespace scope, by name. One pass finds them all, so that a header with
// thousands of variables takes no longer than its length.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tool/source/outline.hpp"

namespace cuconst::tool {

// The types that every .cu file knows.
bool is_built_in_type(std::string_view word);
bool looks_like_macro(const token& each);

// A word that stands where a declaration has its name. Macros are not expanded, so it may be a type after
// all.
struct declarator {
  const statement* whole;
  // These count the statement's tokens.
  std::size_t position;  // of the name
  std::size_t end = 0;   // of the comma or semicolon that ends it
  std::size_t first_end =
      0;  // the same for the statement's first declarator, before which the specifiers lie
  std::size_t in_statement = 1;  // how many the commas divide it into

  const token& name() const { return *whole->tokens[position]; }
  const token& semicolon() const { return *whole->tokens.back(); }
  std::vector<std::string> qualifiers() const;  // the `a::b` of `int a::b::x;`
  std::vector<std::string> namespaces() const;

  // Null if the statement lacks the word.
  const token* specifier(std::string_view word) const;
  // Not counting a word that an #if inside the declaration can take away.
  bool always_has(std::string_view word) const;
  bool names_its_space() const { return always_has("__constant__") || always_has("__device__"); }
  // The `=` or `{` with which its initial value starts, or null.
  const token* start_of_value() const;
  bool has_value_in_round_brackets() const { return whole->tokens[position + 1]->is("("); }
};

class indexed_file : public outlined_file {
 public:
  explicit indexed_file(std::string bytes);

  // These are in the order of the text.
  const std::vector<declarator>& declarators_named(const std::string& name) const;
  // The `CUCONST_SHARE` tokens that have this argument, which is without spaces.
  const std::vector<const token*>& macros_for(const std::string& argument) const;
  // The names in `struct name {`, `namespace name {` and `} name;`.
  const std::vector<const token*>& definitions_of_scope(const std::string& name) const;

  // Whether `struct name` or the like stands anywhere.
  bool has_tag(const std::string& name) const { return tags_.count(name) != 0; }
  // The first macro that could open a namespace, or null.
  const token* first_opening_macro() const { return first_opening_macro_; }

  // The types, variables, enumerators and functions that one translation unit can define only once, without
  // their namespaces. An extern device variable counts, since nvcc makes it a definition unless there is
  // -rdc.
  std::set<std::string> defined_names() const;
  // The functions that it gives a default argument, which may not be repeated either.
  const std::set<std::string>& functions_with_defaults() const { return with_defaults_; }
  std::set<std::string> macro_names() const;
  // Those of all its definitions in this file.
  const std::vector<std::string>& words_of_macro(const std::string& name) const;
  // The name of a function or a host variable that only one file of a link can define, or null.
  const token* first_external_definition() const { return first_external_definition_; }

 private:
  void add_declarators(const statement& whole);
  void add_definition(const statement& whole, const token& name);
  void add_word(const token& word);

  std::map<std::string, std::vector<declarator>> declarators_;
  std::map<std::string, std::vector<const token*>> macros_;
  std::map<std::string, std::vector<const token*>> scopes_;
  std::map<std::string, std::vector<std::string>> defines_;
  std::set<std::string> tags_;
  std::set<std::string> with_defaults_;
  std::set<std::string> others_;  // the functions that have a body, and the enumerators
  const token* first_opening_macro_ = nullptr;
  const token* first_external_definition_ = nullptr;
};

}  // namespace cuconst::tool
