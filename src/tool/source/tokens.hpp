// A source file as the preprocessor sees it before it expands anything: words, literals, marks and
// directives, each in its branch of an #if. Comments are dropped. The text is bytes in no known encoding,
// and nothing here fails, whatever they are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cuconst::tool {

struct token {
  enum class form { word, number, literal, mark, directive };

  form kind = form::mark;
  std::string text;                // with continued lines joined; of a directive, its name, as in `include`
  std::vector<std::string> words;  // the rest of a directive
  std::size_t begin = 0;
  std::size_t end = 0;
  int line = 0;
  std::size_t branch = 0;  // an #if, #else or #endif itself belongs to the branch around it

  bool is(std::string_view code) const { return kind != form::directive && text == code; }
  bool is_one_of(std::initializer_list<std::string_view> codes) const {
    return std::any_of(codes.begin(), codes.end(), [&](std::string_view code) { return is(code); });
  }
  bool is_word() const { return kind == form::word; }
  bool is_directive() const { return kind == form::directive; }
  bool is_directive(std::string_view name) const { return is_directive() && text == name; }

  // Of an #include, without its quotes or brackets. It is empty for any other token.
  std::string_view included_path() const {
    if (!is_directive("include") || words.empty() || words[0].size() < 2) return {};
    return std::string_view(words[0]).substr(1, words[0].size() - 2);
  }
};

// What the token adds to the depth of round and square brackets.
inline int bracket_step(const token& each) {
  return each.is_one_of({"(", "["}) ? 1 : each.is_one_of({")", "]"}) ? -1 : 0;
}

// The lines from an #if, #elif or #else up to the next of its chain. Branch 0 is the whole file.
struct branch {
  std::size_t parent = 0;
  std::size_t chain = 0;    // the branch of the chain's #if
  std::size_t opening = 0;  // the directive's token
};

class tokenized_file {
 public:
  explicit tokenized_file(std::string bytes);

  const std::string& text() const { return text_; }
  const std::vector<token>& tokens() const { return tokens_; }
  const std::vector<branch>& branches() const { return branches_; }

  // Whether `inner` is `outer` or lies in it, so that every build that sees `inner` also sees `outer`.
  bool is_within(std::size_t inner, std::size_t outer) const;
  // Whether they lie in different branches of one chain, so that no build sees both.
  bool exclude_each_other(std::size_t one, std::size_t other) const;
  // Whether it lies under `#if 0`.
  bool is_dead(std::size_t branch) const;

  // These two give places where a new line can go, and so never one inside a comment, a literal or a
  // continued line. The first line starts after any byte-order mark. The last is followed by the text's end.
  std::size_t start_of_line(std::size_t offset) const;
  std::size_t start_of_next_line(std::size_t offset) const;

 private:
  void add(token next, std::size_t& current_branch);

  std::string text_;
  std::vector<token> tokens_;
  std::vector<branch> branches_{1};
  std::vector<std::size_t> line_starts_;
};

}  // namespace cuconst::tool
