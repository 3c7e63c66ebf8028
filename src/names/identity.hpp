// Whether two macros mean one variable. grouping.hpp applies this rule to a whole program.
//
// A macro cannot see where a variable was declared. It knows the variable's qualified name, its type, and the
// file and line of the macro itself. Copies are one when the name and that file's base name agree, unless
// folders and types both differ. Where the answer might be the other one, it is "in doubt", and the variable
// cannot be used until the user has made it clear.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <cuconst/detail/declaration.h>
#include <cuconst/detail/config.hpp>

namespace cuconst {
namespace names CUCONST_DETAIL_HIDDEN {

// What one expansion of a macro knows.
struct origin {
  std::string name;        // qualified, with template arguments in the compiler's spelling
  std::string arguments;   // those arguments as the macro was given them, without spaces
  std::string written;     // the macro's argument
  std::string scope;       // the namespaces around the macro, as in "sim::", where the compiler tells them
  std::string type;        // one word that every compiler agrees on; empty if there is none
  std::string type_scope;  // its namespaces, on which compilers may differ
  std::string file;
  int line = 0;
  std::size_t size = 0;
  bool has_storage = false;
  enum { gcc, clang, microsoft } spelled_by = gcc;
  bool may_repeat = false;  // users put such a line in several files and mean one variable

  std::string place() const { return file + ":" + std::to_string(line); }
};

// The library has the name from the compiler, in a signature. The checker has it from the binary.
origin origin_of(const cuconst_declaration& declared, std::string_view signature);
origin origin_named(std::string name, const cuconst_declaration& declared);

struct relation {
  bool is_one = false;
  bool in_doubt = false;
};
relation relate(const origin& left, const origin& right);

// How well a text that a user typed, such as "taps<float, 4>", fits a qualified name. Better is greater.
enum class fit { none, without_namespaces, whole };
fit match(std::string_view text, std::string_view name);

// A name without its template arguments.
std::string_view stem(std::string_view name);
std::string_view base_name(std::string_view path);

// The form in which names are compared: spaces do not count.
std::string without_spaces(std::string_view name);

// A name that cannot be demangled comes back as it is.
std::string demangled(const std::string& name);

}  // namespace CUCONST_DETAIL_HIDDEN
}  // namespace cuconst
