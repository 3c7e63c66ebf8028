// The binary has proved that the variable exists and that its type suits the macro. What is left to prove is
// that this text is its declaration, and that the macro's argument means the same in every build.
#include "tool/fix/declarations.hpp"

#include <algorithm>
#include <cctype>

#include "names/identity.hpp"
#include "tool/facts/facts.hpp"
#include "tool/source/source_file.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::fix {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// The types that every .cu file knows.
bool is_built_in_type(std::string_view word) {
  if (is_one_of(word, {"void", "bool", "signed", "unsigned", "wchar_t", "size_t", "dim3"})) return true;
  if (!word.empty() && word.back() >= '1' && word.back() <= '4') word.remove_suffix(1);  // float4
  if (starts_with(word, "u")) word.remove_prefix(1);
  return is_one_of(word, {"char", "short", "int", "long", "longlong", "float", "double"});
}

bool looks_like_macro(const token& each) {
  const auto is_lower = [](unsigned char letter) { return std::islower(letter) != 0; };
  return each.is_word() && std::none_of(each.text.begin(), each.text.end(), is_lower);
}

struct variable_name {
  explicit variable_name(std::string_view printed) {
    std::string_view rest = names::stem(printed);
    arguments = printed.substr(rest.size());
    for (std::size_t end = rest.find("::"); end != std::string_view::npos; end = rest.find("::")) {
      namespaces.emplace_back(rest.substr(0, end));
      rest.remove_prefix(end + 2);
    }
    bare = rest;
  }

  std::vector<std::string> namespaces;
  std::string bare;
  std::string arguments;  // `<float, 4>`
};

// A place where the text declares something of the wanted name.
struct declarator {
  const statement* whole;
  std::size_t position;  // of the name among the statement's tokens

  const token& name() const { return *whole->tokens[position]; }

  // The `a::b` of `int a::b::x;`.
  std::vector<std::string> qualifiers() const {
    std::vector<std::string> found;
    const std::vector<const token*>& all = whole->tokens;
    for (std::size_t at = position; at >= 2 && all[at - 1]->is("::") && all[at - 2]->is_word(); at -= 2) {
      found.insert(found.begin(), all[at - 2]->text);
    }
    return found;
  }

  std::vector<std::string> namespaces() const {
    std::vector<std::string> all = whole->scope.namespaces;
    for (std::string& each : qualifiers()) all.push_back(std::move(each));
    return all;
  }

  // Not counting a word that an #if inside the declaration can take away.
  bool always_has(std::string_view word) const {
    return std::any_of(whole->tokens.begin(), whole->tokens.end(),
                       [&](const token* each) { return each->is(word) && each->branch == name().branch; });
  }

  bool names_its_space() const { return always_has("__constant__") || always_has("__device__"); }
};

// The name must stand outside all brackets and initial values, except for the brackets of `int (*name)[4]`.
bool is_declared_at(const statement& whole, std::size_t position) {
  const std::vector<const token*>& all = whole.tokens;
  if (position == 0 || !all.back()->is(";") || whole.has("typedef") || whole.has("using")) return false;
  int brackets = 0;
  int angles = 0;
  bool is_in_value = false;
  for (std::size_t at = 0; at < position; ++at) {
    const token& each = *all[at];
    brackets += bracket_step(each);
    if (brackets != 0) continue;
    if (each.is("<") && all[at + 1]->is_one_of({"<", "="})) {
      ++at;  // an operator, as in `array<int, 1 << 4>`
      continue;
    }
    if (!is_in_value) angles += each.is("<") ? 1 : each.is(">") ? -1 : 0;
    if (angles == 0 && (each.is("=") || each.is(","))) is_in_value = each.is("=");
  }
  const std::size_t star = position - (all[position - 1]->is_word() ? 2 : 1);  // past any __restrict__
  const bool is_grouped = brackets == 1 && star > 0 && all[star - 1]->is("(") && all[star]->is("*");
  if (brackets != (is_grouped ? 1 : 0) || angles != 0 || is_in_value) return false;
  const token& next = *all[position + 1];
  const bool is_attribute = next.is_one_of({"alignas", "asm"}) || starts_with(next.text, "__");
  const bool is_type = all[position - 1]->is_one_of({"struct", "class", "union", "enum"});
  return !is_type &&
         (is_attribute || looks_like_macro(next) || next.is_one_of({";", ",", "=", "[", "{", "(", ")", "<"}));
}

// Macros can open namespaces, so those of the text need not be the variable's. They decide only where some
// declaration has exactly the right ones.
std::vector<declarator> declarators_of(const outlined_file& file, const variable_name& wanted) {
  std::vector<declarator> all;
  std::vector<declarator> in_right_namespace;
  for (const token& each : file.tokens()) {
    const statement* whole = each.is(wanted.bare) ? file.statement_of(each) : nullptr;
    if (whole == nullptr || whole->has("template") == wanted.arguments.empty()) continue;
    const auto position =
        std::find(whole->tokens.begin(), whole->tokens.end(), &each) - whole->tokens.begin();
    const declarator found{whole, static_cast<std::size_t>(position)};
    if (!is_declared_at(*whole, found.position)) continue;
    all.push_back(found);
    if (found.namespaces() == wanted.namespaces) in_right_namespace.push_back(found);
  }
  return in_right_namespace.empty() ? all : in_right_namespace;
}

std::string argument_for(const declarator& found, const variable_name& variable) {
  std::string argument;
  for (const std::string& each : found.qualifiers()) argument += each + "::";
  return argument + variable.bare + variable.arguments;
}

std::optional<int> line_of_macro_after(const outlined_file& file, const declarator& found,
                                       const variable_name& variable) {
  const std::string wanted = names::without_spaces("(" + argument_for(found, variable) + ");");
  for (const token& each : file.tokens()) {
    const bool may_be_it = each.is("CUCONST_SHARE") && each.begin > found.name().begin &&
                           !file.exclude_each_other(each.branch, found.name().branch);
    const statement* whole = may_be_it ? file.statement_of(each) : nullptr;
    if (whole == nullptr || whole->scope.namespaces != found.whole->scope.namespaces) continue;
    std::string text;
    for (const token* part : whole->tokens) text += part->text;
    if (ends_with(text, wanted)) return each.line;
  }
  return std::nullopt;
}

cannot_edit lack_of_declaration(const outlined_file& file, int line) {
  const std::vector<token>& all = file.tokens();
  for (std::size_t at = 0; at < all.size(); ++at) {
    const bool is_call = all[at].is_word() && at + 1 < all.size() && all[at + 1].is("(");
    if (all[at].line != line || !(is_call || looks_like_macro(all[at]))) continue;
    return cannot_edit("a macro makes its declaration, unless the file has changed since the build");
  }
  return cannot_edit(
      "that line does not declare it, so the file seems to have changed since the build",
      "rebuild, and run cuconst fix again; if this stays, add CUCONST_SHARE after the declaration");
}

// With fewer namespaces in the text than in the name, either a macro opens the others, or another file does
// and includes this one inside them. The #include of cuconst's header would then be inside them too.
void require_own_namespaces(const outlined_file& file, const declarator& found,
                            const variable_name& variable) {
  if (found.namespaces() == variable.namespaces) return;
  for (const token* each = file.tokens().data(); each != &found.name(); ++each) {
    const token* before = each != file.tokens().data() ? each - 1 : nullptr;
    if (!looks_like_macro(*each)) continue;
    if (before != nullptr && before->is("namespace")) return;
    const bool starts_something =
        before == nullptr || before->is_directive() || before->is_one_of({";", "{", "}", ")"});
    if (starts_something && file.statement_of(*each) != nullptr)
      return;  // and not inside a type or a function
  }
  throw cannot_edit("its namespace is not the one that this file gives it",
                    "include <cuconst/declare.hpp> before that namespace opens, and add CUCONST_SHARE(" +
                        variable.bare + variable.arguments + "); after the declaration");
}

// Whether the file defines a type or a namespace of this name on every way to `place`.
bool is_defined_before(const outlined_file& file, const std::string& name, const token& place) {
  for (const token* each = file.tokens().data() + 1; each < &place; ++each) {
    if (!each->is(name) || !file.is_within(place.branch, each->branch)) continue;
    const bool ends_typedef = each[-1].is("}") && each[1].is(";");
    if (ends_typedef || each[1].is_one_of({"{", ":", "::", "final"})) return true;
  }
  return false;
}

// Template arguments come from the binary, and may name a type that only some .cu file has.
void require_known_arguments(const outlined_file& file, const declarator& found,
                             const variable_name& variable) {
  const tokenized_file arguments(variable.arguments);
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_:<>,*-()[] ").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  bool is_known = std::all_of(variable.arguments.begin(), variable.arguments.end(), is_plain);
  for (const token& each : arguments.tokens()) {
    is_known &= !each.is_word() || is_built_in_type(each.text) ||
                each.is_one_of({"true", "false", "const"}) ||
                is_defined_before(file, each.text, *found.whole->tokens.back());
  }
  if (is_known) return;
  throw cannot_edit(
      "its template arguments may not be declared at that line",
      "include <cuconst/declare.hpp>, and add CUCONST_SHARE(" + variable.bare + variable.arguments +
          "); in one header that all its files include, after the template and those arguments");
}

// As with `extern int x[];`, or a struct that is only announced. The macro needs the size.
bool may_lack_size(const outlined_file& file, const declarator& found) {
  const std::vector<const token*>& all = found.whole->tokens;
  if (!found.whole->has("extern") || found.whole->has("=")) return false;
  if (all[found.position + 1]->is("[") && all[found.position + 2]->is("]")) return true;
  const token& type = *all[found.position - 1];
  for (const token* each = file.tokens().data() + 1; each <= &type; ++each) {
    const bool is_announced = each->is(type.text) && each[-1].is_one_of({"struct", "class", "union"});
    if (is_announced && !is_defined_before(file, type.text, type)) return true;
  }
  return false;
}

bool ends_in_own_branch(const declarator& found) {
  return found.whole->tokens.back()->branch == found.name().branch;
}

// The binary says nothing about a declaration that was not built. It suits the macro if it is made of
// built-in types and of the words of the one that was.
bool is_surely_like(const declarator& other, const declarator& built) {
  const auto is_safe = [&](const token* each) {
    if (each->is_one_of({"const", "constexpr", "extern", "template", "{"})) return false;
    return !each->is_word() || is_built_in_type(each->text) || built.whole->has(each->text) ||
           each->is_one_of({"static", "__constant__", "__device__"});
  };
  const auto start = other.whole->tokens.begin();
  return ends_in_own_branch(other) &&
         std::all_of(start, start + static_cast<std::ptrdiff_t>(other.position), is_safe);
}

share_line line_for(const declarator& found, const variable_name& variable) {
  return {&found.name(), found.whole, argument_for(found, variable), found.always_has("static"),
          found.names_its_space()};
}

// To clang, lines that a backslash joins all have the number of the first.
std::vector<declarator>::const_iterator at_line(const outlined_file& file, const std::vector<declarator>& all,
                                                int line) {
  return std::find_if(all.begin(), all.end(), [&](const declarator& each) {
    return any(each.whole->tokens, [&](const token* part) {
      return part->line == line && file.start_of_line(part->begin) == file.start_of_line(each.name().begin);
    });
  });
}

}  // namespace

found_declarations find_declarations(const outlined_file& file, const std::string& variable, int line) {
  const variable_name wanted(variable);
  const std::vector<declarator> all = declarators_of(file, wanted);
  const auto built = at_line(file, all, line);
  if (built == all.end()) throw lack_of_declaration(file, line);
  if (!ends_in_own_branch(*built)) throw cannot_edit("an #if divides its declaration");
  if (may_lack_size(file, *built)) throw cannot_edit("its size is not known at that line");
  require_own_namespaces(file, *built, wanted);
  require_known_arguments(file, *built, wanted);

  found_declarations found{{line_for(*built, wanted)}, {}};
  for (const declarator& other : all) {
    const std::size_t here = built->name().branch;
    const std::size_t there = other.name().branch;
    const bool takes_its_place = !file.is_within(here, there) && !file.is_within(there, here) &&
                                 other.namespaces() == built->namespaces() && other.names_its_space();
    if (!takes_its_place || line_of_macro_after(file, other, wanted)) continue;
    if (is_surely_like(other, *built)) {
      found.lines.push_back(line_for(other, wanted));
    } else {
      found.unsure_lines.push_back(other.name().line);
    }
  }
  return found;
}

std::optional<int> line_of_sharing(const outlined_file& file, const std::string& variable, int line) {
  const variable_name wanted(variable);
  const std::vector<declarator> all = declarators_of(file, wanted);
  if (const auto built = at_line(file, all, line); built != all.end())
    return line_of_macro_after(file, *built, wanted);
  for (const declarator& each : all) {
    if (const std::optional<int> found = line_of_macro_after(file, each, wanted)) return found;
  }
  return std::nullopt;
}

}  // namespace cuconst::tool::fix
