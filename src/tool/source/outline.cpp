// The hard part is the closing brace: it ends a function's definition, but not `struct { ... } x;` or
// `int x[] = { ... }, y;`.
#include "tool/source/outline.hpp"

#include <algorithm>
#include <utility>

namespace cuconst::tool {
namespace {

using token_list = std::vector<const token*>;

// The tokens of one build that sees the branch `wanted`.
token_list tokens_seen_with(const tokenized_file& file, std::size_t wanted) {
  const std::vector<branch>& branches = file.branches();
  std::map<std::size_t, std::size_t> taken;  // by chain
  for (std::size_t each = wanted; each != 0; each = branches[each].parent) taken[branches[each].chain] = each;
  std::vector<bool> is_seen(branches.size(), true);
  for (std::size_t each = 1; each < branches.size(); ++each) {
    is_seen[each] = is_seen[branches[each].parent] && !file.is_dead(each) &&
                    taken.try_emplace(branches[each].chain, each).first->second == each;
  }
  token_list seen;
  for (const token& each : file.tokens()) {
    if (is_seen[each.branch]) seen.push_back(&each);
  }
  return seen;
}

// The names in `namespace [[deprecated]] a::inline b`. Words that do not follow `::` are attributes.
std::vector<std::string> namespaces_in(const token_list& head) {
  std::vector<std::string> names;
  auto at = std::find_if(head.begin(), head.end(), [](const token* each) { return each->is("namespace"); });
  bool wants_name = true;
  int depth = 0;
  for (++at; at != head.end(); ++at) {
    depth += bracket_step(**at);
    const bool is_call = at + 1 != head.end() && (*(at + 1))->is("(");
    if (depth != 0 || is_call || (*at)->is("inline")) continue;
    if ((*at)->is("::")) wants_name = true;
    if ((*at)->is_word() && std::exchange(wants_name, false)) names.push_back((*at)->text);
  }
  if (names.empty()) names.emplace_back();
  return names;
}

// Whether the braces after these tokens are the body of a type.
bool is_head_of_type(const token_list& head) {
  for (std::size_t at = head.size(); at-- > 0;) {
    const token& each = *head[at];
    if (!each.is("struct") && !each.is("class") && !each.is("union") && !each.is("enum")) continue;
    const bool is_parameter =
        at > 0 && (head[at - 1]->is("<") || head[at - 1]->is(",") || head[at - 1]->is("("));
    if (is_parameter) continue;
    const bool has_only_attribute = at + 2 < head.size() && head[at + 2]->is("(");  // struct alignas(16) {
    return has_only_attribute || !head.back()->is(")");
  }
  return false;
}

class splitter {
 public:
  explicit splitter(token_list tokens) : tokens_(std::move(tokens)) {}

  std::vector<statement> split() {
    for (; at_ < tokens_.size(); ++at_) {
      const token& next = *tokens_[at_];
      if (next.is_directive()) {
        statements_.push_back({{&next}, scopes_.back()});
      } else if (next.is("{")) {
        open_brace();
      } else if (next.is("}")) {
        end_statement();
        if (scopes_.size() > 1) scopes_.pop_back();
      } else {
        current_.tokens.push_back(&next);
        if (next.is(";")) end_statement();
      }
    }
    end_statement();
    return std::move(statements_);
  }

 private:
  void end_statement() {
    current_.scope = scopes_.back();
    if (!current_.tokens.empty()) statements_.push_back(std::move(current_));
    current_ = {};
  }

  void open_brace() {
    token_list& head = current_.tokens;
    scope inner = scopes_.back();
    if (current_.has("namespace")) {
      for (std::string& name : namespaces_in(head)) inner.namespaces.push_back(std::move(name));
    } else if (head.size() < 2 || !head[head.size() - 2]->is("extern")) {
      const bool is_type = is_head_of_type(head);
      head.push_back(tokens_[at_]);
      skip_to_closing_brace();
      if (!is_type && !statement_goes_on()) end_statement();
      return;
    }
    head.clear();
    scopes_.push_back(std::move(inner));
  }

  void skip_to_closing_brace() {
    for (int depth = 1; depth > 0 && at_ + 1 < tokens_.size();) {
      const token& next = *tokens_[++at_];
      depth += next.is("{") ? 1 : next.is("}") ? -1 : 0;
    }
  }

  // It does if what comes next cannot start another.
  bool statement_goes_on() const {
    for (std::size_t next = at_ + 1; next < tokens_.size(); ++next) {
      const token& each = *tokens_[next];
      if (!each.is_directive()) return !each.is_word() && !each.is("[") && !each.is("::");
    }
    return false;
  }

  token_list tokens_;
  std::size_t at_ = 0;
  std::vector<scope> scopes_{1};
  statement current_;
  std::vector<statement> statements_;
};

}  // namespace

bool statement::has(std::string_view code) const {
  return std::any_of(tokens.begin(), tokens.end(), [&](const token* each) { return each->is(code); });
}

const statement* outlined_file::statement_of(const token& part) const {
  const auto [entry, is_new] = outlines_.try_emplace(part.branch);
  outline& known = entry->second;
  if (is_new) {
    known.statements = splitter(tokens_seen_with(*this, part.branch)).split();
    for (std::size_t number = 0; number < known.statements.size(); ++number) {
      for (const token* each : known.statements[number].tokens) {
        if (each->branch == part.branch) known.statement_numbers[each] = number;
      }
    }
  }
  const auto found = known.statement_numbers.find(&part);
  return found != known.statement_numbers.end() ? &known.statements[found->second] : nullptr;
}

}  // namespace cuconst::tool
