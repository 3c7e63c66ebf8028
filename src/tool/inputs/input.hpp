// A file that the user named, or that one of those needs: what kind it is, and what it asks of other files.
// Anything that is not x86-64 ELF is refused here, in words that say what it is instead.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tool/elf/load.hpp"
#include "tool/inputs/search_path.hpp"
#include "tool/util/bytes.hpp"
#include "tool/util/mapped_file.hpp"

namespace cuconst::tool {

// Where a file is. The three paths are one and the same, except for a member of a wheel.
struct file_location {
  std::string name;       // for reports: `pkg.whl(pkg/core.so)`
  std::string readable;   // what to open
  std::string tree_path;  // with the wheel taken for a folder, for $ORIGIN: `pkg.whl/pkg/core.so`
};

inline file_location on_disk(const std::string& path) { return {path, path, path}; }

// A static library is an `ar` archive: a magic line, and then a 60-byte text header before each member. A
// thin archive has the headers alone, and its members stay in files of their own.

struct archive_member {
  std::string_view name;
  bytes content;             // empty in a thin archive, where `name` is a path from the archive's folder
  std::uint64_t offset = 0;  // of its header
  // Not 0 if that path is another archive, and only the member at this offset in it is meant.
  std::uint64_t inner_offset = 0;
};

inline bool is_thin_archive(bytes content) { return starts_with(content.text(), "!<thin>\n"); }
inline bool is_archive(bytes content) {
  return starts_with(content.text(), "!<arch>\n") || is_thin_archive(content);
}

// The members in order, without the symbol index and the table of long names.
std::vector<archive_member> archive_members(bytes content);

enum class file_kind { executable, library, object, archive, other };

// Whether a file that starts with these bytes is an archive, or an ELF file that is no GPU's and no core
// dump.
bool may_be_host_code(bytes start);

// For a file that nobody named. Debug files, and files without CUDA code for another processor, are `other`.
// Throws if it is too damaged to tell.
file_kind kind_of(bytes content);

class input_file {
 public:
  // Throws, naming the file and the cause, if it cannot be read or judged.
  explicit input_file(const file_location& location);
  explicit input_file(const std::string& path) : input_file(on_disk(path)) {}
  // The same for bytes that the caller owns and that may be changed.
  input_file(const std::string& name, bytes content);
  ~input_file();

  const file_location& location() const { return location_; }
  // As reports give it.
  const std::string& path() const { return location_.name; }
  // If it is a linker script, the files that it stands for. It then has no contents of its own.
  const std::vector<std::string>& script_inputs() const { return script_inputs_; }
  // What is left out of it, and why: members that cannot be read, and device code for another make of GPU.
  const std::vector<std::string>& unjudged() const { return unjudged_; }

  // False for an object or an archive.
  bool is_linked() const { return linked_; }
  bool is_executable() const;
  // Whether it has device code where the CUDA runtime would find it.
  bool has_modules() const;
  bool has_hip_code() const;
  // Whether it uses cuconst's macros, which a file with no device code can do too.
  bool has_shared_variables() const;

  // A hash of each fat binary. Linking does not change them.
  std::vector<std::size_t> device_code_hashes() const;
  bool defines_main() const;
  bool is_python_module() const;
  // Whether one of its strings is this name, or a path that ends in it, perhaps with a version after it.
  bool has_file_name(std::string_view name) const;
  bool has_string_ending_in(const std::string& text) const;

  // These three are empty unless it is linked.
  library_needs needs() const;
  // The symbols that it offers to other files or takes from them.
  std::vector<std::string_view> dynamic_symbols() const;
  // Those of them that are inline functions of its own, and so override the same ones in later files.
  std::vector<std::string_view> inline_functions() const;

  // The file itself, or an archive's members. elf/load.hpp makes an image of them.
  const std::vector<named_file>& contents() const { return contents_; }

 private:
  bytes content_of(const std::string& path);
  void read(bytes content);
  void read_archive(const std::string& name, const std::string& path, bytes content, int depth);
  void read_member(const std::string& name, const std::string& path, bytes content, int depth);
  bool has_section(std::string_view name) const;
  void read_elf(const std::string& name, bytes content, bool member);

  file_location location_;
  std::map<std::string, mapped_file> mappings_;  // by path
  std::set<const char*> seen_members_;
  std::vector<std::string> script_inputs_;
  std::vector<std::string> unjudged_;
  std::vector<std::unique_ptr<elf_file>> parsed_;
  std::vector<named_file> contents_;
  bool linked_ = false;
};

// These hand inputs to `loaded_code`. The objects and archives must hold at least one object.
std::unique_ptr<loaded_code> load(const input_file& linked,
                                  const std::unordered_set<std::string_view>& overridden = {});
std::unique_ptr<loaded_code> load(const std::vector<const input_file*>& objects);

}  // namespace cuconst::tool
