// Any call whose name has `ToSymbol` or `GetSymbolAddress` counts, which takes in HIP's calls and a project's
// own names for both. A name may also get there through a macro or a function of any other name.
#include "tool/source/refused_symbols.hpp"

#include <map>

#include "tool/source/source_file.hpp"
#include "tool/source/tokens.hpp"
#include "tool/util/lists.hpp"

namespace cuconst::tool {
namespace {

// Whether the function of this name is declared there with a result that CUDA takes: a reference, or a
// `const void*`, which picks the C function.
bool has_good_result(const std::vector<token>& all, std::size_t name) {
  if (name < 3) return false;
  if (all[name - 1].is("&")) return all[name - 2].is_word();
  const bool has_void = all[name - 2].is("void") || all[name - 3].is("void");
  return all[name - 1].is("*") && has_void && (all[name - 2].is("const") || all[name - 3].is("const"));
}

// The macros and functions that pass an argument on as the symbol, and whether each puts it in quotes.
using forwarders = std::map<std::string, bool>;

bool is_upload(const std::string& word) { return word.find("ToSymbol") != std::string::npos; }

void add_if_forwarding_macro(const token& each, forwarders& to) {
  const std::string* call = each.is_directive("define") ? find_if(each.words, is_upload) : nullptr;
  if (call != nullptr && &each.words.back() - call > 2) to[each.words[0]] = call[2] == "#";
}

// `at` is the first token of the symbol. Its function is found by the nearest parameter of that name.
void add_if_forwarding_function(const std::vector<token>& all, std::size_t at, forwarders& to) {
  constexpr std::size_t farthest = 500;
  const std::size_t first = at > farthest ? at - farthest : 3;
  for (std::size_t each = at; each-- > first;) {
    const bool is_text = all[each - 1].is("string") || all[each - 2].is_one_of({"char", "string"});
    if (!is_text || !all[each].is(all[at].text) || !all[each + 1].is_one_of({",", ")"})) continue;
    while (each > 1 && !all[each].is("(")) --each;
    to.emplace(all[each - 1].text, false);
    return;
  }
}

// Whether the brackets that open at `at` end an argument.
bool ends_argument(const std::vector<token>& all, std::size_t at) {
  for (int depth = 0; at + 1 < all.size(); ++at) {
    depth += bracket_step(all[at]);
    if (depth == 0) return all[at + 1].is(",");
  }
  return false;
}

void add_if_string(const std::string& text, std::set<std::string>& to) {
  if (text.size() > 2 && text[0] == '"') to.insert(text.substr(1, text.size() - 2));
}

// `at` is the first token of the first argument, and the symbol is the second.
void add_look_up(const std::vector<token>& all, std::size_t at, refused_symbols& to) {
  for (int depth = 0; depth >= 0 && at + 1 < all.size(); depth += bracket_step(all[at++])) {
    if (depth == 0 && all[at].is(",")) return add_if_string(all[at + 1].text, to.looked_up);
  }
}

// `at` is the first token of the first argument.
void add_forwarded(const std::vector<token>& all, std::size_t at, bool adds_quotes, refused_symbols& to) {
  for (int depth = 0; depth >= 0 && at < all.size(); depth += bracket_step(all[at++])) {
    add_if_string(all[at].text, to.strings);
    if (adds_quotes && all[at].is_word()) to.strings.insert(all[at].text);
  }
}

// `at` is the first token of the symbol.
void add_symbol(const std::vector<token>& all, std::size_t at, refused_symbols& to) {
  add_if_string(all[at].text, to.strings);
  while (at + 3 < all.size() && all[at + 1].is("::")) at += 2;
  if (all[at].is_word() && all[at + 1].is("(") && ends_argument(all, at + 1)) to.getters.insert(all[at].text);
}

}  // namespace

refused_symbols find_refused_symbols(const std::vector<std::filesystem::path>& sources) {
  refused_symbols found;
  forwarders forwarding;
  for (const std::filesystem::path& path : sources) {
    std::string text = text_or_nothing(path);
    if (text.find("Symbol") == std::string::npos) continue;
    const tokenized_file file(std::move(text));
    const std::vector<token>& all = file.tokens();
    for (const token& each : all) add_if_forwarding_macro(each, forwarding);
    for (std::size_t at = 0; at + 3 < all.size(); ++at) {
      if (!all[at].is_word() || !all[at + 1].is("(") || file.is_dead(all[at].branch)) continue;
      if (is_upload(all[at].text)) {
        add_symbol(all, at + 2, found);
        add_if_forwarding_function(all, at + 2, forwarding);
      }
      if (all[at].text.find("GetSymbolAddress") != std::string::npos) add_look_up(all, at + 2, found);
    }
  }
  if (found.getters.empty() && forwarding.empty()) return found;
  for (const std::filesystem::path& path : sources) {
    const tokenized_file file(text_or_nothing(path));
    const std::vector<token>& all = file.tokens();
    for (std::size_t at = 0; at + 1 < all.size(); ++at) {
      if (!all[at + 1].is("(")) continue;
      if (has_good_result(all, at)) found.getters.erase(all[at].text);
      const auto forwarder = forwarding.find(all[at].text);
      if (forwarder != forwarding.end() && !file.is_dead(all[at].branch))
        add_forwarded(all, at + 2, forwarder->second, found);
    }
  }
  return found;
}

}  // namespace cuconst::tool
