// A specifier is changed only where the text spells it out, since a macro may hide another.
#include "tool/fix/linkage.hpp"

#include "tool/util/lists.hpp"

namespace cuconst::tool::fix {
namespace {

// Whether it means the same in any file.
bool is_plain_value(const token* first, const token* end) {
  return std::all_of(first, end, [](const token& each) {
    return !each.is_directive() && (!each.is_word() || is_built_in_type(each.text) ||
                                    each.is_one_of({"true", "false", "nullptr", "NULL"}));
  });
}

}  // namespace

cannot_edit cannot_make_static(const std::string& why) {
  return cannot_edit(
      "it must be static, and " + why,
      "declare it once, as static and with any initial value, in a header that all its files include; "
      "then rebuild, and run cuconst fix again");
}

bool may_be_extern(const indexed_file& header, const declarator& declared) {
  const auto says_extern = [](const std::string& word) {
    return word == "extern" || word.find("EXTERN") != std::string::npos;
  };
  for (std::size_t at = 0; at < declared.position; ++at) {
    const token& word = *declared.whole->tokens[at];
    if (says_extern(word.text) ||
        (looks_like_macro(word) && any(header.words_of_macro(word.text), says_extern)))
      return true;
  }
  return false;
}

void require_plain_extern(const declarator& declared) {
  if (!declared.always_has("extern")) throw cannot_make_static("a macro makes it extern");
}

change make_static(const indexed_file& header, const declarator& declared) {
  const auto is_seen_with_it = [&](const declarator& other) {
    const bool is_specialisation = other.whole->tokens[other.position + 1]->is("<");
    return other.whole != declared.whole && !is_specialisation &&
           other.namespaces() == declared.namespaces() &&
           !header.exclude_each_other(other.name().branch, declared.name().branch);
  };
  if (any(header.declarators_named(declared.name().text), is_seen_with_it) || !declared.qualifiers().empty())
    throw cannot_make_static("it is declared twice");
  if (declared.always_has("extern")) {
    const token& word = *declared.specifier("extern");
    if ((&word)[1].kind == token::form::literal) throw cannot_make_static("it is extern \"C\"");
    return {word.begin, "static", word.end - word.begin};
  }
  // Specifiers come in any order, but all before the declarator.
  for (const token* each : declared.whole->tokens) {
    if (each == &declared.name() || each->is("*")) break;
    if (each->is_one_of({"__constant__", "__device__"}) && each->branch == declared.name().branch)
      return {each->begin, "static "};
  }
  throw cannot_make_static("its specifiers are not spelled out");
}

std::vector<change> take_over_value(const declarator& declared, const indexed_file& owner,
                                    const declarator& definition) {
  for (const char* word : {"__align__", "alignas", "__attribute__", "volatile"}) {
    if (definition.specifier(word) != nullptr && declared.specifier(word) == nullptr)
      throw cannot_make_static("only its definition has " + std::string(word));
  }
  const token* first = definition.start_of_value();
  if (definition.has_value_in_round_brackets())
    throw cannot_make_static("its initial value is in round brackets");
  if (first == nullptr) return {};
  const token* end = definition.whole->tokens[definition.end];
  if (!is_plain_value(first, end))
    throw cannot_make_static("its initial value may mean nothing in the header");
  const token& last_of_declared = declared.whole->tokens[declared.end][-1];
  return {{last_of_declared.end, " " + owner.text().substr(first->begin, end[-1].end - first->begin)}};
}

change remove_definition(const indexed_file& owner, const declarator& definition) {
  if (definition.specifier("static") != nullptr)
    throw cannot_make_static("the variable of that name in another file is that file's own");
  const token& first = *definition.whole->tokens[0];
  // A macro with no semicolon, such as BEGIN_NAMESPACE, may count as the start of the statement.
  if (looks_like_macro(first) || first.branch != definition.name().branch ||
      count_if(owner.declarators_named(definition.name().text),
               [&](const declarator& other) { return other.namespaces() == definition.namespaces(); }) > 1)
    throw cannot_make_static("macros or #if decide its definition");
  const std::size_t end = definition.semicolon().end;
  const std::size_t line = owner.start_of_line(first.begin);
  const std::size_t next_line = owner.start_of_next_line(end - 1);
  const auto is_blank = [&](std::size_t from, std::size_t to) {
    return owner.text().find_first_not_of(" \t\r\n", from) >= to;
  };
  if (is_blank(line, first.begin) && is_blank(end, next_line)) return {line, "", next_line - line};
  return {first.begin, "", end - first.begin};
}

std::size_t place_for_include(const indexed_file& owner, const declarator& definition) {
  std::size_t offset = owner.start_of_line(0);
  for (const token* each = owner.tokens().data(); each != &definition.name(); ++each) {
    const statement* whole = each->is_directive("include") ? owner.statement_of(*each) : nullptr;
    if (whole != nullptr && whole->scope.namespaces.empty() &&
        owner.is_within(definition.name().branch, each->branch))
      offset = owner.start_of_next_line(each->begin);
  }
  return offset;
}

}  // namespace cuconst::tool::fix
