// Any call whose name has `ToSymbol` or `GetSymbolAddress` counts, which takes in HIP's calls and a project's
// own names for both.
#include "tool/source/refused_symbols.hpp"

#include "tool/source/source_file.hpp"
#include "tool/source/tokens.hpp"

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

// `at` is the first token of the symbol.
void add_symbol(const std::vector<token>& all, std::size_t at, refused_symbols& to) {
  add_if_string(all[at].text, to.strings);
  while (at + 3 < all.size() && all[at + 1].is("::")) at += 2;
  if (all[at].is_word() && all[at + 1].is("(") && ends_argument(all, at + 1)) to.getters.insert(all[at].text);
}

}  // namespace

refused_symbols find_refused_symbols(const std::vector<std::filesystem::path>& sources) {
  refused_symbols found;
  for (const std::filesystem::path& path : sources) {
    std::string text = text_or_nothing(path);
    if (text.find("Symbol") == std::string::npos) continue;
    const tokenized_file file(std::move(text));
    const std::vector<token>& all = file.tokens();
    for (std::size_t at = 0; at + 3 < all.size(); ++at) {
      if (!all[at].is_word() || !all[at + 1].is("(") || file.is_dead(all[at].branch)) continue;
      if (all[at].text.find("ToSymbol") != std::string::npos) add_symbol(all, at + 2, found);
      if (all[at].text.find("GetSymbolAddress") != std::string::npos) add_look_up(all, at + 2, found);
    }
  }
  for (auto path = sources.begin(); path != sources.end() && !found.getters.empty(); ++path) {
    const tokenized_file file(text_or_nothing(*path));
    const std::vector<token>& all = file.tokens();
    for (std::size_t at = 0; at + 1 < all.size(); ++at) {
      if (all[at + 1].is("(") && has_good_result(all, at)) found.getters.erase(all[at].text);
    }
  }
  return found;
}

}  // namespace cuconst::tool
