// DWARF, the debug information of a -g build, says where a variable was declared and which source line an
// instruction came from. It is the only proof that two copies come from one header. Missing or damaged DWARF
// is never an error: the answers are then empty. Addresses are the file's own, before any load offset.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tool/util/bytes.hpp"

namespace cuconst::tool {

// One number in a variable, as its source names it.
struct field {
  enum class form { signed_integer, unsigned_integer, boolean, floating, pointer };

  std::string path;  // what follows the variable's name: `.origin`, `[2].x`, or nothing
  form kind = form::unsigned_integer;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;                       // from 1 to 8
  std::map<std::uint64_t, std::string> labels;  // of an enumeration's values
};

// `content` starts with the field's bytes. A float gets just enough digits to tell it from any other.
std::string value_of(const field& what, bytes content);

class elf_file;

struct source_line {
  std::string file;  // a normalised path; empty if unknown
  int line = 0;
};

struct declaration {
  source_line place;
  std::optional<bool> holds_function_pointer;  // nothing if that is not known
  source_line extern_place = {};               // of an `extern` declaration before the definition
  bool has_anonymous_type = false;             // its type is from an anonymous namespace
  std::optional<bool> starts_with_float = {};  // nothing if its first number's type is not known
};

// Not safe for use by several threads at once.
class debug_info {
 public:
  // Of a linked file, or of its separate debug file if it has one. Never throws for a bad or missing file.
  explicit debug_info(const std::string& path);
  // Of a file in memory, which must outlive this. An object's debug sections must have been relocated.
  explicit debug_info(const elf_file& elf);
  ~debug_info();
  debug_info(const debug_info&) = delete;
  debug_info& operator=(const debug_info&) = delete;

  // The line of the instruction at `code`. For code inlined from a library's header, the line that called it.
  // The inlined host function of a kernel, whose bare name is `kernel`, gives the line of its launch.
  source_line line_of(std::uint64_t code, std::string_view kernel = {});

  // The name of the source file that was compiled to `code`, without its folder.
  std::string source_of(std::uint64_t code);

  // The folder in which it was compiled.
  std::string build_folder_of(std::uint64_t code);

  // The declaration of the variable at `address`. Any `code` from the same source file shortens the search.
  declaration declaration_of(std::uint64_t address, std::uint64_t code = 0);
  std::optional<field> field_of(std::uint64_t address, std::uint64_t code, std::uint64_t offset);

  // Why the debug information that the file has, or names, cannot be read. Otherwise empty.
  const std::string& why_unreadable() const;

 private:
  class reader;
  std::unique_ptr<reader> reader_;
};

// Whether it is one of the headers of CUDA, cuconst or the C library that stand between a call and its work.
bool is_library_header(std::string_view path);

// nvcc compiles `bias.cu` as `tmpxft_..._bias.cudafe1.cpp`. Returns `bias` for that, and otherwise nothing.
std::string_view stem_of_nvcc_temporary(std::string_view path);

// A stripped file's symbols and DWARF can live in a separate file, which it names by a build id or by a
// .gnu_debuglink section. This looks where GDB looks, and gives the path of that file for `elf`, which was
// read from `path`. Empty if there is none.
std::string find_debug_file(const std::string& path, const elf_file& elf);

}  // namespace cuconst::tool
