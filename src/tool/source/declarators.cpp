// A name must stand outside all brackets and initial values, except for the brackets of `int (*name)[4]`.
#include "tool/source/declarators.hpp"

#include <algorithm>
#include <cctype>
#include <functional>

#include "tool/util/lists.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool starts_type(const token& each) { return each.is_one_of({"struct", "class", "union", "enum"}); }

// `brackets` are those that are open there.
bool may_be_name(const std::vector<const token*>& all, std::size_t position, int brackets) {
  if (position == 0 || !all[position]->is_word() || starts_type(*all[position - 1])) return false;
  const std::size_t star =
      position - (all[position - 1]->is_word() && position > 1 ? 2 : 1);  // past __restrict__
  const bool is_grouped = brackets == 1 && star > 0 && all[star - 1]->is("(") && all[star]->is("*");
  if (brackets != (is_grouped ? 1 : 0)) return false;
  const token& next = *all[position + 1];
  const bool is_attribute = next.is_one_of({"alignas", "asm"}) || starts_with(next.text, "__");
  return is_attribute || looks_like_macro(next) || next.is_one_of({";", ",", "=", "[", "{", "(", ")", "<"});
}

// For a statement that ends with a semicolon.
std::vector<declarator> declarators_in(const statement& whole) {
  const std::vector<const token*>& all = whole.tokens;
  std::vector<declarator> found;
  std::vector<std::size_t> ends;
  int brackets = 0;
  int angles = 0;
  bool is_in_value = false;
  for (std::size_t at = 0; at + 1 < all.size(); ++at) {
    const token& each = *all[at];
    if (angles == 0 && !is_in_value && may_be_name(all, at, brackets)) found.push_back({&whole, at});
    brackets += bracket_step(each);
    if (brackets != 0) continue;
    if (each.is("<") && all[at + 1]->is_one_of({"<", "="})) {
      ++at;  // an operator, as in `array<int, 1 << 4>`
      continue;
    }
    if (!is_in_value) angles += each.is("<") ? 1 : each.is(">") ? -1 : 0;
    if (angles != 0 || !each.is_one_of({"=", ","})) continue;
    is_in_value = each.is("=");
    if (!is_in_value) ends.push_back(at);
  }
  ends.push_back(all.size() - 1);
  for (declarator& each : found) {
    each.end = *std::upper_bound(ends.begin(), ends.end(), each.position);
    each.first_end = ends[0];
    each.in_statement = ends.size();
  }
  return found;
}

bool defines_variable(const declarator& each) {
  const bool is_surely_name = each.whole->tokens[each.position + 1]->is_one_of({";", ",", "=", "[", "{"});
  return is_surely_name && (each.specifier("extern") == nullptr || each.names_its_space());
}

template <class Item>
const std::vector<Item>& entries_for(const std::map<std::string, std::vector<Item>>& index,
                                     const std::string& key) {
  static const std::vector<Item> none;
  const auto found = index.find(key);
  return found != index.end() ? found->second : none;
}

}  // namespace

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

std::vector<std::string> declarator::qualifiers() const {
  std::vector<std::string> found;
  const std::vector<const token*>& all = whole->tokens;
  for (std::size_t at = position; at >= 2 && all[at - 1]->is("::") && all[at - 2]->is_word(); at -= 2) {
    found.insert(found.begin(), all[at - 2]->text);
  }
  return found;
}

std::vector<std::string> declarator::namespaces() const {
  std::vector<std::string> all = whole->scope.namespaces;
  append(all, qualifiers());
  return all;
}

const token* declarator::specifier(std::string_view word) const {
  for (std::size_t at = 0; at < first_end; ++at) {
    if (whole->tokens[at]->is(word)) return whole->tokens[at];
  }
  return nullptr;
}

bool declarator::always_has(std::string_view word) const {
  const token* found = specifier(word);
  return found != nullptr && found->branch == name().branch;
}

const token* declarator::start_of_value() const {
  int brackets = 0;
  for (std::size_t at = position + 1; at < end; ++at) {
    brackets += bracket_step(*whole->tokens[at]);
    if (brackets <= 0 && whole->tokens[at]->is_one_of({"=", "{"})) return whole->tokens[at];
  }
  return nullptr;
}

indexed_file::indexed_file(std::string bytes) : outlined_file(std::move(bytes)) {
  std::set<const statement*> seen;
  for (const token& each : tokens()) {
    if (each.is_directive("define") && !each.words.empty()) append(defines_[each.words[0]], each.words);
    if (!each.is_word()) continue;
    add_word(each);
    const statement* whole = statement_of(each);
    if (whole != nullptr && seen.insert(whole).second) add_declarators(*whole);
  }
}

void indexed_file::add_declarators(const statement& whole) {
  const std::vector<const token*>& all = whole.tokens;
  const auto is_call = [](const token* name, const token* next) {
    return name->is_word() && !starts_with(name->text, "__") && next->is("(");
  };
  if (const auto name = std::adjacent_find(all.begin(), all.end(), is_call); name != all.end()) {
    const auto end =
        std::find_if(all.rbegin(), all.rend(), [](const token* each) { return each->is(")"); }).base();
    if (name < end && std::any_of(name, end, [](const token* each) { return each->is("="); }) &&
        !looks_like_macro(**name))
      with_defaults_.insert((*name)->text);
    if (all.back()->is("{")) {
      others_.insert((*name)->text);
      add_definition(whole, **name);
    }
  }
  const auto body = std::find_if(all.begin(), all.end(), [](const token* each) { return each->is("{"); });
  if (whole.has("enum") && !whole.has("class") && !whole.has("struct") && body != all.end() &&
      all.back()->is(";")) {
    for (const token* each = *body; each != all.back() && !each->is("}"); ++each) {
      if (each->is_one_of({"{", ","}) && each[1].is_word()) others_.insert(each[1].text);
    }
  }
  if (!all.back()->is(";") || whole.has("typedef") || whole.has("using")) return;
  for (const declarator& each : declarators_in(whole)) {
    // A statement that an #if divides is in several outlines.
    if (statement_of(each.name()) == &whole) declarators_[each.name().text].push_back(each);
    if (defines_variable(each) && !each.names_its_space() && !whole.has("const"))
      add_definition(whole, each.name());
  }
}

// A macro may stand for any specifier.
void indexed_file::add_definition(const statement& whole, const token& name) {
  if (starts_type(*whole.tokens[0]) || whole.tokens[0]->is("namespace")) return;
  const auto may_allow_several = [&](const token* each) {
    return each <= &name && each->is_word() &&
           (looks_like_macro(*each) || each->text.find("inline") != std::string::npos ||
            each->is_one_of({"static", "constexpr", "template"}));
  };
  const bool is_anonymous = any(whole.scope.namespaces, std::mem_fn(&std::string::empty));
  if (first_external_definition_ == nullptr && !is_anonymous && !any(whole.tokens, may_allow_several))
    first_external_definition_ = &name;
}

void indexed_file::add_word(const token& word) {
  const token* before = &word != tokens().data() ? &word - 1 : nullptr;
  if (first_opening_macro_ == nullptr && looks_like_macro(word)) {
    const bool starts_something =
        before == nullptr || before->is_directive() || before->is_one_of({";", "{", "}", ")"});
    // Not inside a type or a function.
    if (starts_something ? statement_of(word) != nullptr : before->is("namespace"))
      first_opening_macro_ = &word;
  }
  if (word.is("CUCONST_SHARE") && statement_of(word) != nullptr) {
    std::string call;
    for (const token* each = &word; each != &tokens().back() && !each[1].is(";"); ++each)
      call += each[1].text;
    if (call.size() > 2) macros_[call.substr(1, call.size() - 2)].push_back(&word);
  }
  if (before == nullptr || &word == &tokens().back()) return;
  if (starts_type(*before)) tags_.insert(word.text);
  const token& next = (&word)[1];
  if ((before->is("}") && next.is(";")) || next.is_one_of({"{", ":", "::", "final"}))
    scopes_[word.text].push_back(&word);
}

const std::vector<declarator>& indexed_file::declarators_named(const std::string& name) const {
  return entries_for(declarators_, name);
}

const std::vector<const token*>& indexed_file::macros_for(const std::string& argument) const {
  return entries_for(macros_, argument);
}

const std::vector<const token*>& indexed_file::definitions_of_scope(const std::string& name) const {
  return entries_for(scopes_, name);
}

std::set<std::string> indexed_file::defined_names() const {
  std::set<std::string> names = others_;
  for (const auto& [name, all] : declarators_) {
    if (any(all, defines_variable)) names.insert(name);
  }
  const auto defines_type = [&](const token* name) {
    return statement_of(*name) != nullptr && (starts_type(name[-1]) || name[-1].is("}")) && !name[1].is("::");
  };
  for (const auto& [name, all] : scopes_) {
    if (any(all, defines_type)) names.insert(name);
  }
  return names;
}

std::set<std::string> indexed_file::macro_names() const {
  std::set<std::string> names;
  for (const auto& [name, words] : defines_) names.insert(name);
  return names;
}

const std::vector<std::string>& indexed_file::words_of_macro(const std::string& name) const {
  return entries_for(defines_, name);
}

}  // namespace cuconst::tool
