// The binary has proved that the variable exists and that its type suits the macro. What is left to prove is
// that this text is its declaration, and that the macro's argument means the same in every build.
#include "tool/fix/declarations.hpp"

#include <algorithm>
#include <cctype>

#include "names/identity.hpp"
#include "tool/source/source_file.hpp"
#include "tool/util/lists.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::fix {
namespace {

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

std::string argument_for(const declarator& found, const variable_name& variable) {
  std::string argument;
  for (const std::string& each : found.qualifiers()) argument += each + "::";
  return argument + variable.bare + variable.arguments;
}

std::optional<int> line_of_macro_after(const indexed_file& file, const declarator& found,
                                       const variable_name& variable) {
  for (const token* each : file.macros_for(names::without_spaces(argument_for(found, variable)))) {
    if (each->begin > found.name().begin && !file.exclude_each_other(each->branch, found.name().branch) &&
        file.statement_of(*each)->scope.namespaces == found.whole->scope.namespaces)
      return each->line;
  }
  return std::nullopt;
}

cannot_edit lack_of_declaration(const indexed_file& file, int line) {
  const std::vector<token>& all = file.tokens();
  auto each = std::partition_point(all.begin(), all.end(), [&](const token& one) { return one.line < line; });
  for (; each != all.end() && each->line == line; ++each) {
    const bool is_call = each->is_word() && each + 1 != all.end() && each[1].is("(");
    if (!is_call && !looks_like_macro(*each)) continue;
    return cannot_edit("a macro makes its declaration, unless the file has changed since the build");
  }
  return cannot_edit(
      "that line does not declare it, so the file seems to have changed since the build",
      "rebuild, and run cuconst fix again; if this stays, add CUCONST_SHARE after the declaration");
}

// With fewer namespaces in the text than in the name, either a macro opens the others, or another file does
// and includes this one inside them. The #include of cuconst's header would then be inside them too.
void require_own_namespaces(const indexed_file& file, const declarator& found,
                            const variable_name& variable) {
  if (found.namespaces() == variable.namespaces) return;
  if (file.first_opening_macro() != nullptr && file.first_opening_macro() < &found.name()) return;
  throw cannot_edit("its namespace is not the one that this file gives it",
                    "include <cuconst/declare.hpp> before that namespace opens, and add CUCONST_SHARE(" +
                        variable.bare + variable.arguments + "); after the declaration");
}

// Whether the file defines a type or a namespace of this name on every way to `place`.
bool is_defined_before(const indexed_file& file, const std::string& name, const token& place) {
  return any(file.definitions_of_scope(name),
             [&](const token* each) { return each < &place && file.is_within(place.branch, each->branch); });
}

// Template arguments come from the binary, and may name a type that only some .cu file has.
void require_known_arguments(const indexed_file& file, const declarator& found,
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
bool may_lack_size(const indexed_file& file, const declarator& found) {
  const std::vector<const token*>& all = found.whole->tokens;
  if (found.specifier("extern") == nullptr || found.start_of_value() != nullptr) return false;
  if (all[found.position + 1]->is("[") && all[found.position + 2]->is("]")) return true;
  const token& type = *all[found.position - 1];
  return file.has_tag(type.text) && !is_defined_before(file, type.text, type);
}

bool ends_in_own_branch(const declarator& found) {
  return found.whole->tokens.back()->branch == found.name().branch;
}

// The binary says nothing about a declaration that was not built. It suits the macro if it is made of
// built-in types and of the words of the one that was.
bool is_surely_like(const declarator& other, const declarator& built) {
  const auto is_safe = [&](const token* each) {
    if (each->is_one_of({"const", "constexpr", "extern", "template", "{"})) return false;
    return !each->is_word() || is_built_in_type(each->text) || built.specifier(each->text) != nullptr ||
           each->is_one_of({"static", "__constant__", "__device__"});
  };
  const auto start = other.whole->tokens.begin();
  return ends_in_own_branch(other) &&
         std::all_of(start, start + static_cast<std::ptrdiff_t>(other.position), is_safe);
}

share_line line_for(const declarator& found, const variable_name& variable) {
  return {found, argument_for(found, variable), found.always_has("static")};
}

// To clang, lines that a backslash joins all have the number of the first.
std::vector<declarator>::const_iterator at_line(const indexed_file& file, const std::vector<declarator>& all,
                                                int line) {
  return std::find_if(all.begin(), all.end(), [&](const declarator& each) {
    const auto starts_the_line = [&](const token* part) {
      return part->line == line && file.start_of_line(part->begin) == file.start_of_line(each.name().begin);
    };
    return each.name().line == line || any(each.whole->tokens, starts_the_line);
  });
}

}  // namespace

std::string bare_name(const std::string& variable) { return variable_name(variable).bare; }

// Macros can open namespaces, so those of the text need not be the variable's. They decide only where some
// declaration has exactly the right ones.
std::vector<declarator> declarators_of(const indexed_file& file, const std::string& variable) {
  const variable_name wanted(variable);
  std::vector<declarator> all;
  append_if(all, file.declarators_named(wanted.bare), [&](const declarator& each) {
    return (each.specifier("template") == nullptr) == wanted.arguments.empty();
  });
  std::vector<declarator> in_right_namespace;
  append_if(in_right_namespace, all,
            [&](const declarator& each) { return each.namespaces() == wanted.namespaces; });
  return in_right_namespace.empty() ? all : in_right_namespace;
}

declarator declarator_at(const indexed_file& file, const std::string& variable, int line) {
  const std::vector<declarator> all = declarators_of(file, variable);
  const auto built = at_line(file, all, line);
  if (built == all.end()) throw lack_of_declaration(file, line);
  if (!ends_in_own_branch(*built)) throw cannot_edit("an #if divides its declaration");
  return *built;
}

found_declarations find_declarations(const indexed_file& file, const std::string& variable, int line) {
  const variable_name wanted(variable);
  const declarator built = declarator_at(file, variable, line);
  if (may_lack_size(file, built)) throw cannot_edit("its size is not known at that line");
  require_own_namespaces(file, built, wanted);
  require_known_arguments(file, built, wanted);

  found_declarations found{{line_for(built, wanted)}, {}};
  for (const declarator& other : declarators_of(file, variable)) {
    const std::size_t here = built.name().branch;
    const std::size_t there = other.name().branch;
    const bool takes_its_place = !file.is_within(here, there) && !file.is_within(there, here) &&
                                 other.namespaces() == built.namespaces() && other.names_its_space();
    if (!takes_its_place || line_of_macro_after(file, other, wanted)) continue;
    if (is_surely_like(other, built)) {
      found.lines.push_back(line_for(other, wanted));
    } else {
      found.unsure_lines.push_back(other.name().line);
    }
  }
  return found;
}

std::optional<int> line_of_sharing(const indexed_file& file, const std::string& variable, int line) {
  const variable_name wanted(variable);
  const std::vector<declarator> all = declarators_of(file, variable);
  if (const auto built = at_line(file, all, line); built != all.end())
    return line_of_macro_after(file, *built, wanted);
  for (const declarator& each : all) {
    if (const std::optional<int> found = line_of_macro_after(file, each, wanted)) return found;
  }
  return std::nullopt;
}

}  // namespace cuconst::tool::fix
