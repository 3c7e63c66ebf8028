// Splits a file into the statements that stand at namespace scope. This is no C++ parser: it counts brackets.
//
// Brackets balance only in one build at a time, since each branch of an #if may open its own. The build's
// macros are not known, but the question is always about one token. So an outline follows the branches that
// lead to that token, and in every other chain the branch of the same rank, or else the first live one. A few
// outlines then cover a file, however many chains it has.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "tool/source/tokens.hpp"

namespace cuconst::tool {

struct scope {
  std::vector<std::string> namespaces;  // outermost first; an anonymous one is ""
};

// A declaration, a function's definition or a directive.
struct statement {
  std::vector<const token*> tokens;  // of a pair of braces and all that is in it, only the `{`
  tool::scope scope;

  bool has(std::string_view code) const;
};

class outlined_file : public tokenized_file {
 public:
  using tokenized_file::tokenized_file;
  // Statements point into the file.
  outlined_file(const outlined_file&) = delete;
  outlined_file& operator=(const outlined_file&) = delete;

  // Null for a token under `#if 0` or inside braces, such as a function's, and for the tokens of a
  // namespace's own head.
  const statement* statement_of(const token& part) const;

 private:
  struct outline {
    std::vector<statement> statements;
    std::map<const token*, std::size_t> statement_numbers;
  };

  mutable std::deque<outline> outlines_;                    // made on first use
  mutable std::map<std::size_t, const outline*> covering_;  // by branch
};

}  // namespace cuconst::tool
