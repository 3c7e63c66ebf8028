// Reads only as much of PTX's grammar as it takes to find names, sizes and initial values.
#include "tool/device/ptx.hpp"

#include <algorithm>
#include <charconv>

namespace cuconst::tool {
namespace {

// An integer, or a float in PTX's exact form: 0f or 0d and then its bits in hexadecimal.
std::uint64_t number(std::string_view token) {
  const bool hexadecimal = token.size() > 2 && token[0] == '0' && !is_digit(token[1]);
  if (hexadecimal) token.remove_prefix(2);
  std::uint64_t value = 0;
  std::from_chars(token.begin(), token.end(), value, hexadecimal ? 16 : 10);
  return value;
}

// The size of a type such as .u32 or .f64, or 0 for any other word.
std::uint64_t size_of_type(std::string_view token) {
  if (token.size() < 3 || std::string_view("bsuf").find(token[1]) == std::string_view::npos) return 0;
  return is_digit(token[2]) ? std::min<std::uint64_t>(number(token.substr(2)) / 8, 16) : 0;
}

bool is_name(std::string_view token) {
  return ptx_tokens::in_word(token[0]) && token[0] != '.' && !is_digit(token[0]);
}

}  // namespace

std::uint64_t ptx_statement::value() const {
  const std::uint64_t magnitude = tool::number(number);
  return is_negative ? 0 - magnitude : magnitude;
}

ptx_operand_type type_in_opcode(std::string_view opcode) {
  ptx_operand_type type;
  type.size =
      static_cast<std::uint32_t>(size_of_type(opcode.substr(std::min(opcode.rfind('.'), opcode.size()))));
  for (const std::string_view vector : {".v2.", ".v4.", ".v8."}) {
    if (opcode.find(vector) != std::string_view::npos) type.count = vector[2] - '0';
  }
  return type;
}

ptx_reader::ptx_reader(std::string_view text) : tokens_(text) {
  if (tokens_.next() != ".version") throw error("has PTX that is damaged: it does not start with .version");
}

std::string_view ptx_reader::next() {
  const std::string_view token = tokens_.next();
  if (token.empty()) throw error("has PTX that is cut short");
  return token;
}

std::optional<ptx_definition> ptx_reader::next_definition() {
  while (open_braces_ != 0) next_statement();
  std::string_view linkage;
  for (std::string_view token = tokens_.next(); !token.empty(); token = tokens_.next()) {
    if (token == ".const" || token == ".global")
      return read_variable(token == ".const", linkage == ".extern");
    if (token == ".entry" || token == ".func") return read_heading(token == ".entry", !linkage.empty());
    if (token == ".alias") {
      const std::string_view name = next();
      tokens_.accept(",");
      return ptx_alias{name, next()};
    }
    if (token == ".section") tokens_.skip_past("}");
    const bool is_linkage =
        token == ".visible" || token == ".weak" || token == ".extern" || token == ".common";
    linkage = is_linkage ? token : "";
  }
  return std::nullopt;
}

ptx_variable ptx_reader::read_variable(bool constant, bool external) {
  ptx_variable result;
  result.external = external;
  result.variable.constant = constant;
  std::uint64_t element_size = 0;
  std::uint64_t count = 1;
  std::string_view token = next();
  for (; token != ";" && token != "="; token = next()) {
    if (token == ".align") {
      result.alignment = std::max<std::uint64_t>(number(next()), 1);
    } else if (token == ".managed") {
      result.variable.managed = true;
    } else if (token == "[") {
      count *= number(next());
    } else if (token[0] == '.') {
      element_size = std::max(element_size, size_of_type(token));
    } else if (result.name.empty() && ptx_tokens::in_word(token[0])) {
      result.name = token;
    }
  }
  if (token == "=") read_initial_value(result, element_size);
  result.variable.name = result.name;
  result.variable.size = element_size * count;
  return result;
}

// Each element is a number or an address, such as `generic(x)+4` or, for one byte of it, `0xFF00(x)`.
void ptx_reader::read_initial_value(ptx_variable& of, std::uint64_t element_size) {
  std::string& initial = of.variable.initial;
  std::uint64_t value = 0;
  bool negative = false;
  bool address = false;
  for (std::string_view token; token != ";";) {
    token = next();
    if (token == "," || token == ";") {
      value = address ? 0 : negative ? 0 - value : value;
      for (std::uint64_t byte = 0; byte < element_size; ++byte, value >>= 8) {
        initial += static_cast<char>(value & 0xFF);
      }
      negative = address = false;
      value = 0;
    } else if (token == "-") {
      negative = true;
    } else if (is_digit(token[0])) {
      value = number(token);
    } else if (ptx_tokens::in_word(token[0])) {
      of.points_to.push_back(token);
      of.variable.holds_addresses = address = true;
    }
  }
  initial.erase(initial.find_last_not_of('\0') + 1);
}

// .func (RESULTS) NAME(PARAMETERS), and then a semicolon or a body.
ptx_function ptx_reader::read_heading(bool kernel, bool visible) {
  ptx_function function;
  function.kernel = kernel;
  function.visible = visible;
  while (function.name.empty()) {
    const std::string_view token = next();
    if (token == ".attribute") {
      tokens_.skip_past("))");
    } else if (token == "(") {
      function.results = read_parameters();
    } else {
      function.name = token;
    }
  }
  if (tokens_.accept("(")) function.parameters = read_parameters();
  for (std::string_view token = next(); token != "{"; token = next()) {
    if (token == ";") return function;
    if (token == ".pragma") tokens_.skip_past(";");
  }
  function.has_body = true;
  open_braces_ = 1;
  return function;
}

// `.param .u64 a, .param .align 8 .b8 b[24])`; the opening bracket has been read.
std::vector<ptx_parameter> ptx_reader::read_parameters() {
  std::vector<ptx_parameter> parameters;
  std::uint64_t element_size = 0;
  for (std::string_view token = next(); token != ")"; token = next()) {
    if (token == ",") {
      element_size = 0;
    } else if (token[0] == '.') {
      element_size = std::max(element_size, size_of_type(token));
    } else if (is_name(token)) {
      const std::uint64_t count = tokens_.accept("[") ? number(next()) : 1;
      parameters.push_back({token, static_cast<std::uint32_t>(element_size * count)});
    }
  }
  return parameters;
}

const ptx_statement* ptx_reader::next_statement() {
  while (open_braces_ != 0) {
    const std::string_view token = next();
    if (token == "{" || token == "}") {
      token == "{" ? ++open_braces_ : --open_braces_;
      start_statement(token);
      if (open_braces_ != 0) return &statement_;
    } else if (token == "@") {  // a predicate: @p or @!p
      tokens_.accept("!");
      next();
    } else if (token == ".loc" || token == ".file") {  // these have no semicolon
      tokens_.skip_past("\n");
    } else if (token != ";" && !tokens_.accept(":")) {  // before a colon stands a label
      start_statement(token);
      read_operands();
      return &statement_;
    }
  }
  return nullptr;
}

void ptx_reader::start_statement(std::string_view opcode) {
  statement_.opcode = opcode;
  statement_.mentions.clear();
  statement_.number = {};
  statement_.has_brackets = statement_.is_negative = false;
}

void ptx_reader::read_operands() {
  std::size_t operand = 0;
  char open = 0;  // the outermost bracket that the token is in
  for (std::string_view token = next(); token[0] != ';'; token = next()) {
    const char c = token[0];
    statement_.has_brackets |= c == '[';
    if (c == '[' || c == '(' || c == '{') {
      open = open != 0 ? open : c;
    } else if (c == ']' || c == ')' || (c == '}' && open == '{')) {
      open = 0;
    } else if (c == ',') {
      operand += open == 0 ? 1 : 0;
    } else if (is_name(token)) {
      statement_.mentions.push_back({token, operand, open == '[', open == '('});
    } else if (c == '<' && statement_.opcode[0] == '.' && !statement_.mentions.empty()) {
      statement_.mentions.back().series = static_cast<std::uint32_t>(number(next()));
    } else if (statement_.number.empty()) {
      statement_.is_negative |= c == '-';
      if (is_digit(c)) statement_.number = token;
    }
  }
}

}  // namespace cuconst::tool
