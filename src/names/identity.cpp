#include "identity.hpp"

#include <cstdlib>
#include <cstring>

#include "microsoft.hpp"

// Where it is missing, so are the names that it would demangle.
#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#endif

namespace cuconst {
namespace names CUCONST_DETAIL_HIDDEN {
namespace {

using text = std::string_view;

bool starts_with(text whole, text start) { return whole.substr(0, start.size()) == start; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

text after(text whole, text marker) {
  const std::size_t at = whole.find(marker);
  return at == text::npos ? text() : whole.substr(at + marker.size());
}

text up_to_last(text whole, text marker) { return whole.substr(0, whole.rfind(marker)); }

// The signature of named_<Line_>::signature_<&a::x> is:
//   from g++     ... [with typename Line_::declared_* variable_ = (& a::x); Line_ = ...]
//   from clang   named_<...>::mangled_<&a::x>::text_(), mangled
std::string name_in(text signature, bool is_demangled) {
  text name;
  if (is_demangled) {
    name = up_to_last(after(signature, "::mangled_<"), ">::text_()");
  } else {
    name = up_to_last(after(signature, "variable_ = "), "]");
    name = name.substr(0, name.find(';'));
  }
  while (!name.empty() && std::strchr("(& ", name.front()) != nullptr) name.remove_prefix(1);
  while (!name.empty() && std::strchr(") ", name.back()) != nullptr) name.remove_suffix(1);

  // Only a demangled name has ABI tags, and suffixes as in <4ul>.
  std::string result;
  bool in_number = false;
  for (; !name.empty(); name.remove_prefix(1)) {
    const char letter = name.front();
    if (starts_with(name, "[abi:") && name.find(']') != text::npos) {
      name.remove_prefix(name.find(']'));
    } else if (!in_number || (letter != 'u' && letter != 'l')) {
      in_number = is_digit(letter) && (in_number || (!result.empty() && std::strchr("< -", result.back())));
      result += letter;
    }
  }
  return result;
}

constexpr text integer = "an integer";

// Compilers spell a type in many ways, as in `long unsigned int [4]`. Its last plain word is the same in all.
void read_type(text signature, origin& into) {
  const std::string decoded = microsoft::is_decorated(signature) ? microsoft::type_in(signature) : "";
  text type = decoded.empty() ? after(signature, "Type_ = ") : decoded;
  type = type.substr(0, type.find_first_of("<[]*("));
  while (!type.empty() && type.back() == ' ') type.remove_suffix(1);
  type = type.substr(type.rfind(' ') + 1);
  const std::size_t word_start = type.rfind(':') + 1;
  into.type_scope = type.substr(0, word_start);
  type.remove_prefix(word_start);
  for (const text word : {"char", "short", "int", "long", "unsigned", "__int128"}) {
    if (type == word) type = integer;
  }
  if (type != "const" && type != "volatile") into.type = type;
}

bool may_have_one_type(const origin& left, const origin& right) {
  if (left.type.empty() || right.type.empty()) return true;
  return left.type == right.type &&
         (left.spelled_by != right.spelled_by || left.type_scope == right.type_scope);
}

bool is_class(text type) { return type != integer && type != "float" && type != "double" && type != "bool"; }

// On Windows, each #include may spell a file's name with other capitals.
std::string comparable(text path) {
  std::string result(path);
  for (char& letter : result) {
    if (CUCONST_DETAIL_IS_WINDOWS && letter == '\\') letter = '/';
    if (CUCONST_DETAIL_IS_WINDOWS && letter >= 'A' && letter <= 'Z')
      letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

bool is_absolute(text path) { return starts_with(path, "/") || path.find(":/") == 1; }

// Whether the macro stands in the compiled file itself, and not in a header.
bool is_in_unit(text file, text unit) {
  if (unit != CUCONST_DETAIL_UNNAMED_UNIT) return file == unit;
  const text ending = file.substr(file.rfind('.') + 1);
  return ending == "cu" || ending == "cpp" || ending == "hip";
}

// Removes a path's last component and returns it, or nothing when only `.` and `..` are left.
text pop_component(text& path) {
  for (int to_skip = 0; !path.empty();) {
    const text last = base_name(path);
    path.remove_suffix(last.size() < path.size() ? last.size() + 1 : last.size());
    if (last == "..") {
      ++to_skip;
    } else if (!last.empty() && last != "." && to_skip-- == 0) {
      return last;
    }
  }
  return {};
}

// A relative path may be any file whose path ends in it.
bool may_be_one_file(text left, text right) {
  for (;;) {
    const text ours = pop_component(left);
    const text theirs = pop_component(right);
    if (ours.empty() || theirs.empty()) return true;
    if (ours != theirs) return false;
  }
}

// Two compilers may spell template arguments differently, as with `long int` or a default argument.
bool have_one_name(const origin& left, const origin& right) {
  if (left.name == right.name) return true;
  return left.spelled_by != right.spelled_by && stem(left.name) == stem(right.name) &&
         (without_spaces(left.name) == without_spaces(right.name) ||
          (!left.arguments.empty() && left.arguments == right.arguments && left.size == right.size));
}

}  // namespace

origin origin_named(std::string name, const cuconst_declaration& declared) {
  origin made;
  const text written = declared.written_;
  made.written = written;
  made.arguments = without_spaces(written.substr(stem(written).size()));
  made.name = name.empty() ? std::string(stem(written)) : std::move(name);
  if (stem(made.name) == made.name) made.name += made.arguments;  // some compilers leave them out
  read_type(declared.type_, made);
  const bool is_from_gcc = text(declared.type_).find("[with ") != text::npos;
  made.spelled_by = is_from_gcc ? origin::gcc : origin::clang;
  if (microsoft::is_decorated(declared.type_)) made.spelled_by = origin::microsoft;
  made.file = declared.file_;
  made.line = declared.line_;
  made.size = declared.size_;
  made.has_storage = declared.locate_ != nullptr;
  made.may_repeat =
      (declared.flags_ & CUCONST_DEFINED_BY_MACRO) == 0 || is_in_unit(made.file, declared.unit_);
  return made;
}

origin origin_of(const cuconst_declaration& declared, std::string_view signature) {
  if (microsoft::is_decorated(signature))
    return origin_named(microsoft::variable_in(signature, without_spaces(stem(declared.written_))), declared);
  // LTO adds a suffix to a mangled name.
  const std::string plain =
      starts_with(signature, "_Z") ? demangled(std::string(signature.substr(0, signature.find('.')))) : "";
  if (!plain.empty()) signature = plain;
  origin made = origin_named(name_in(signature, !plain.empty()), declared);
  const text line = after(signature, plain.empty() ? "; Line_ = " : "named_<");
  made.scope = line.substr(0, line.find("cuconst_line_"));
  return made;
}

relation relate(const origin& left, const origin& right) {
  if (!have_one_name(left, right)) return {false, false};
  const bool same_type = may_have_one_type(left, right);
  const bool same_size = left.size == right.size;  // one variable of two sizes is an error of its own
  const bool same_line = left.line == right.line;
  // A file with no device code often has its own version of a type.
  const bool is_host_version = !left.has_storage || !right.has_storage;
  const std::string left_file = comparable(left.file);
  const std::string right_file = comparable(right.file);

  if (base_name(left_file) != base_name(right_file)) {
    // The macro may stand in each .cu file, or one header may have two names.
    return {false, same_type && same_size && (left.may_repeat || right.may_repeat || same_line)};
  }
  if (may_be_one_file(left_file, right_file)) {
    const bool is_one_file = left_file == right_file && is_absolute(left_file);
    return {true, same_size && !is_host_version && !(same_type && (same_line || is_one_file))};
  }
  // These are in different folders: two components with a params.h each, or a header and its installed copy.
  if (!same_type && !(is_host_version && same_line && same_size)) {
    return {false, !is_class(left.type) && !is_class(right.type)};
  }
  const bool has_namespace = stem(left.name).find("::") != text::npos;
  return {true, same_size && !(has_namespace && same_line)};
}

fit match(std::string_view text, std::string_view name) {
  if (starts_with(text, "::")) return match(text.substr(2), name) == fit::whole ? fit::whole : fit::none;
  const std::string wanted = without_spaces(text);
  const std::string known = without_spaces(name);
  if (wanted == known) return fit::whole;
  const std::size_t rest = known.size() - wanted.size();
  const bool is_end =
      known.size() > wanted.size() + 2 && known.compare(rest - 2, known.npos, "::" + wanted) == 0;
  return is_end ? fit::without_namespaces : fit::none;
}

std::string_view stem(std::string_view name) { return name.substr(0, name.find('<')); }

std::string_view base_name(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

std::string without_spaces(std::string_view name) {
  std::string result;
  for (const char letter : name) {
    if (letter != ' ') result += letter;
  }
  return result;
}

std::string demangled(const std::string& name) {
  constexpr std::size_t longest = 4096;  // the demangler recurses
  // Without the check a variable named `i` would come back as `int`.
  if (!starts_with(name, "_Z") || name.size() > longest) return name;
#if __has_include(<cxxabi.h>)
  char* const plain = abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr);
  std::string result = plain != nullptr ? plain : name;
  std::free(plain);
  return result;
#else
  return name;
#endif
}

}  // namespace CUCONST_DETAIL_HIDDEN
}  // namespace cuconst
