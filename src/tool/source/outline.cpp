// The hard part is the closing brace: it ends a function's definition, but not `struct { ... } x;` or
// `int x[] = { ... }, y;`.
#include "tool/source/outline.hpp"

#include <algorithm>
#include <utility>

namespace cuconst::tool {
namespace {

using token_list = std::vector<const token*>;

// Which branches there are in one build that sees the branch `wanted`.
std::vector<bool> branches_seen_with(const tokenized_file& file, std::size_t wanted) {
  const std::vector<branch>& branches = file.branches();
  std::vector<std::vector<std::size_t>> chains(branches.size());  // their live branches
  for (std::size_t each = 1; each < branches.size(); ++each) {
    if (!file.is_dead(each)) chains[branches[each].chain].push_back(each);
  }
  std::vector<std::size_t> taken(branches.size());  // by chain
  std::size_t rank = 0;
  for (std::size_t each = wanted; each != 0; each = branches[each].parent) {
    const std::vector<std::size_t>& chain = chains[branches[each].chain];
    taken[branches[each].chain] = each;
    if (rank == 0) rank = std::find(chain.begin(), chain.end(), each) - chain.begin();
  }
  std::vector<bool> is_seen(branches.size(), true);
  for (std::size_t each = 1; each < branches.size(); ++each) {
    const std::vector<std::size_t>& chain = chains[branches[each].chain];
    std::size_t& chosen = taken[branches[each].chain];
    if (chosen == 0 && !chain.empty()) chosen = chain[rank < chain.size() ? rank : 0];
    is_seen[each] = is_seen[branches[each].parent] && chosen == each;
  }
  return is_seen;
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
  if (is_dead(part.branch)) return nullptr;
  if (covering_.count(part.branch) == 0) {
    const std::vector<bool> is_seen = branches_seen_with(*this, part.branch);
    token_list seen;
    for (const token& each : tokens()) {
      if (is_seen[each.branch]) seen.push_back(&each);
    }
    outline& made = outlines_.emplace_back();
    made.statements = splitter(std::move(seen)).split();
    for (std::size_t each = 0; each < is_seen.size(); ++each) {
      if (is_seen[each]) covering_.try_emplace(each, &made);
    }
    for (std::size_t number = 0; number < made.statements.size(); ++number) {
      for (const token* each : made.statements[number].tokens) {
        if (covering_[each->branch] == &made) made.statement_numbers[each] = number;
      }
    }
  }
  const outline& known = *covering_[part.branch];
  const auto found = known.statement_numbers.find(&part);
  return found != known.statement_numbers.end() ? &known.statements[found->second] : nullptr;
}

}  // namespace cuconst::tool
