// As in GCC, a line ends with LF, CRLF or a lone CR, and a backslash before that continues it, even in the
// middle of a word or a comment and even with spaces between.
#include "tool/source/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }
bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

bool is_word_byte(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return std::isalnum(value) != 0 || byte == '_' || byte == '$' || value >= 0x80;
}

class lexer {
 public:
  lexer(std::string_view text, std::size_t start) : text_(text), at_(start) { join_lines(); }

  bool at_end() const { return at_ >= text_.size(); }
  bool at_line_end() const { return at_end() || is_line_end(text_[at_]); }

  // Returns where the next line starts.
  std::size_t pass_line_end() {
    step();
    const std::size_t start = at_;
    join_lines();
    return start;
  }

  void skip_spaces_and_comments() {
    while (!at_line_end()) {
      if (take_if("//")) {
        while (!at_line_end()) take();
      } else if (take_if("/*")) {
        while (!at_end() && !take_if("*/")) take();
      } else if (std::isspace(static_cast<unsigned char>(peek())) != 0) {
        take();
      } else {
        return;
      }
    }
  }

  token read_token() {
    token result;
    result.begin = at_;
    result.line = line_;
    if (is_digit(peek())) {
      result.kind = token::form::number;
      while (is_word_byte(peek()) || peek() == '.' || peek() == '\'') result.text += take();
    } else if (is_word_byte(peek())) {
      result.kind = token::form::word;
      while (is_word_byte(peek())) result.text += take();
      if (peek() == '"' && is_raw_prefix(result.text)) {
        result.kind = token::form::literal;
        result.text += read_raw_string();
      }
    } else if (peek() == '"' || peek() == '\'') {
      result.kind = token::form::literal;
      result.text = read_quoted(peek());
    } else {
      result.text = take_if("::") ? "::" : std::string(1, take());
    }
    result.end = taken_up_to_;
    return result;
  }

  // Turns the token `#` into the whole directive.
  void read_directive(token& hash) {
    hash.kind = token::form::directive;
    skip_spaces_and_comments();
    hash.text = at_line_end() ? "" : read_token().text;
    for (skip_spaces_and_comments(); !at_line_end(); skip_spaces_and_comments()) {
      const bool is_path = hash.text == "include" && peek() == '<';
      hash.words.push_back(is_path ? read_quoted('>') : read_token().text);
    }
    hash.end = at_;
  }

 private:
  static bool is_raw_prefix(std::string_view word) {
    return word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
  }

  char peek() const { return at_end() ? '\0' : text_[at_]; }

  void step() {
    if (at_end()) return;
    if (is_line_end(text_[at_])) ++line_;
    at_ += text_.substr(at_, 2) == "\r\n" ? 2 : 1;
  }

  void join_lines() {
    while (peek() == '\\') {
      const std::size_t after = text_.find_first_not_of(" \t", at_ + 1);
      if (after == std::string_view::npos || !is_line_end(text_[after])) return;
      at_ = after;
      step();
    }
  }

  char take() {
    const char byte = peek();
    step();
    taken_up_to_ = at_;
    join_lines();
    return byte;
  }

  bool take_if(std::string_view pair) {
    if (peek() != pair[0]) return false;
    lexer ahead = *this;
    ahead.take();
    if (ahead.take() != pair[1]) return false;
    *this = ahead;
    return true;
  }

  // An unclosed one ends with its line, as the apostrophe of prose under `#if 0` must.
  std::string read_quoted(char closing) {
    std::string quoted(1, take());
    while (!at_line_end()) {
      quoted += take();
      if (quoted.back() == closing) break;
      if (quoted.back() == '\\' && !at_line_end()) quoted += take();
    }
    return quoted;
  }

  std::string read_raw_string() {
    const std::size_t start = at_;
    const std::size_t opening = std::min(text_.find('(', start), text_.size());
    const std::string closing = ")" + std::string(text_.substr(start + 1, opening - start - 1)) + '"';
    const std::size_t end = std::min(text_.find(closing, opening), text_.size()) + closing.size();
    while (!at_end() && at_ < end) step();
    taken_up_to_ = at_;
    join_lines();
    return std::string(text_.substr(start, taken_up_to_ - start));
  }

  std::string_view text_;
  std::size_t at_;
  std::size_t taken_up_to_ = 0;
  int line_ = 1;
};

}  // namespace

tokenized_file::tokenized_file(std::string bytes) : text_(std::move(bytes)) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  line_starts_.push_back(starts_with(text_, byte_order_mark) ? byte_order_mark.size() : 0);
  lexer reader(text_, line_starts_[0]);
  std::size_t current_branch = 0;
  for (reader.skip_spaces_and_comments(); !reader.at_end(); reader.skip_spaces_and_comments()) {
    if (reader.at_line_end()) {
      line_starts_.push_back(reader.pass_line_end());
      continue;
    }
    token next = reader.read_token();
    const bool starts_line = tokens_.empty() || tokens_.back().begin < line_starts_.back();
    if (starts_line && next.is("#")) reader.read_directive(next);
    add(std::move(next), current_branch);
  }
}

void tokenized_file::add(token next, std::size_t& current_branch) {
  const bool opens = next.is_directive() && starts_with(next.text, "if");
  const bool switches = next.is_directive() && starts_with(next.text, "el") && current_branch != 0;
  const std::size_t chain = opens ? branches_.size() : branches_[current_branch].chain;
  if (switches || next.is_directive("endif")) current_branch = branches_[current_branch].parent;
  next.branch = current_branch;
  if (opens || switches) {
    branches_.push_back({current_branch, chain, tokens_.size()});
    current_branch = branches_.size() - 1;
  }
  tokens_.push_back(std::move(next));
}

bool tokenized_file::is_within(std::size_t inner, std::size_t outer) const {
  while (inner > outer) inner = branches_[inner].parent;
  return inner == outer;
}

bool tokenized_file::exclude_each_other(std::size_t one, std::size_t other) const {
  for (; one != 0; one = branches_[one].parent) {
    for (std::size_t each = other; each != 0; each = branches_[each].parent) {
      if (each != one && branches_[each].chain == branches_[one].chain) return true;
    }
  }
  return false;
}

bool tokenized_file::is_dead(std::size_t branch) const {
  for (; branch != 0; branch = branches_[branch].parent) {
    const std::vector<std::string>& condition = tokens_[branches_[branch].opening].words;
    if (condition.size() == 1 && condition[0] == "0") return true;
  }
  return false;
}

std::size_t tokenized_file::start_of_line(std::size_t offset) const {
  const auto next = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset);
  return next == line_starts_.begin() ? *next : *(next - 1);
}

std::size_t tokenized_file::start_of_next_line(std::size_t offset) const {
  const auto next = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset);
  return next != line_starts_.end() ? *next : text_.size();
}

}  // namespace cuconst::tool
