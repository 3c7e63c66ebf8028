// PTX is NVIDIA's portable assembly text. A module is a list of variables and functions, and a function's
// body is a list of statements:
//
//   .const .align 4 .b8 taps[16] = {0, 0, 128, 63};
//   .visible .entry blur(.param .u64 out) {
//     ld.const.f32 %f1, [taps+4];
//     ret;
//   }
//
// Modules can be hundreds of megabytes long, so the reader hands out one piece at a time and keeps none.
// from_ptx.cpp works out what the statements mean for each variable.
#pragma once

#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "tool/device/device_variable.hpp"
#include "tool/util/bytes.hpp"

namespace cuconst::tool {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Splits PTX text into words, strings and single punctuation marks, and drops comments. A word keeps its
// dots, so `ld.global.u32` is one token, and a variable's name never matches a part of a longer name.
class ptx_tokens {
 public:
  explicit ptx_tokens(std::string_view text) : text_(text) {}

  static bool in_word(char c) {
    return (c >= 'a' && c <= 'z') || is_digit(c) || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' ||
           c == '%' || c == '$';
  }

  // Empty at the end of the text.
  std::string_view next() {
    skip_space();
    const std::size_t start = at_;
    if (at_ == text_.size()) return {};
    if (text_[at_] == '"') {
      ++at_;
      skip_past("\"");
    } else if (!in_word(text_[at_])) {
      ++at_;
    } else {
      do {
        while (at_ < text_.size() && in_word(text_[at_])) ++at_;
      } while (take("::"));
    }
    return text_.substr(start, at_ - start);
  }

  // Consumes the punctuation mark if it comes next.
  bool accept(std::string_view mark) {
    skip_space();
    return take(mark);
  }

  void skip_past(std::string_view mark) {
    const std::size_t found = text_.find(mark, at_);
    at_ = found == std::string_view::npos ? text_.size() : found + mark.size();
  }

 private:
  bool take(std::string_view mark) {
    if (at_ == text_.size() || text_[at_] != mark[0] || text_.substr(at_, mark.size()) != mark) return false;
    at_ += mark.size();
    return true;
  }

  void skip_space() {
    for (;;) {
      while (at_ < text_.size() && static_cast<unsigned char>(text_[at_]) <= ' ') ++at_;
      if (take("//")) {
        skip_past("\n");
      } else if (take("/*")) {
        skip_past("*/");
      } else {
        return;
      }
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

struct ptx_variable {
  std::string_view name;
  device_variable variable;  // all but `pointed_to`
  bool external = false;     // another module defines it
  std::uint64_t alignment = 1;
  std::vector<std::string_view> points_to;  // the names in its initial value
};

struct ptx_parameter {
  std::string_view name;
  std::uint32_t size;
};

struct ptx_function {
  std::string_view name;
  bool kernel = false;
  bool visible = false;   // to the other modules of a device link
  bool has_body = false;  // otherwise it is only declared
  std::vector<ptx_parameter> results;
  std::vector<ptx_parameter> parameters;
};

// A second name for a function.
struct ptx_alias {
  std::string_view name;
  std::string_view function;
};

using ptx_definition = std::variant<ptx_variable, ptx_function, ptx_alias>;

// A register, parameter, variable, function or label that a statement names.
struct ptx_mention {
  std::string_view name;
  std::size_t operand;  // from 0, which is mostly the result
  bool as_address;      // in square brackets
  bool in_list;         // in round brackets
  // In a declaration, the 4 of `r<4>`, which stands for r0 to r3. Otherwise 0.
  std::uint32_t series = 0;
};

struct ptx_statement {
  std::string_view opcode;  // `ld.const.f32`, a directive such as `.param`, or the brace of an inner block
  std::vector<ptx_mention> mentions;
  bool has_brackets = false;  // square ones
  std::string_view number;    // the first, as the 4 of `[taps+4]`; empty if there is none
  bool is_negative = false;

  // Of that number, or 0. A negative one wraps around.
  std::uint64_t value() const;
};

// What an instruction such as `ld.const.v2.f32` moves: two values of four bytes.
struct ptx_operand_type {
  std::uint32_t size = 0;  // 0 if the opcode names no type
  std::uint32_t count = 1;
};
ptx_operand_type type_in_opcode(std::string_view opcode);

// Throws if the text is not PTX or ends inside a definition. What it returns points into the text.
class ptx_reader {
 public:
  explicit ptx_reader(std::string_view text);

  // Nothing at the end of the module. It skips what is left of the last function's body.
  std::optional<ptx_definition> next_definition();

  // Of the function that was returned last, or null at the end of its body. Good until the next call.
  const ptx_statement* next_statement();

 private:
  std::string_view next();
  ptx_variable read_variable(bool constant, bool external);
  void read_initial_value(ptx_variable& of, std::uint64_t element_size);
  ptx_function read_heading(bool kernel, bool visible);
  std::vector<ptx_parameter> read_parameters();
  void start_statement(std::string_view opcode);
  void read_operands();

  ptx_tokens tokens_;
  std::size_t open_braces_ = 0;
  ptx_statement statement_;
};

}  // namespace cuconst::tool
