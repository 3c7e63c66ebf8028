// Does what the linker and the loader would do, as far as the analysis of host code needs it: one linked
// file, or a set of objects, becomes one image, with its debug information at hand. The rest of the tool sees
// host files only through this and inputs/input.hpp, so another file format would be added behind the two.
#pragma once

#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "tool/elf/debug_info.hpp"
#include "tool/elf/image.hpp"
#include "tool/util/gap.hpp"

namespace cuconst::tool {

// A linked file, an object, or a member of an archive, which is named `libx.a(member.o)`.
struct named_file {
  std::string name;
  const elf_file* elf;
};

// Errors name the file. The files must outlive the object.
class loaded_code {
 public:
  // `path` is where it was read from. An inline function named in `overridden` counts as an import, because
  // another file's definition wins.
  loaded_code(const named_file& linked, const std::string& path,
              const std::unordered_set<std::string_view>& overridden);
  // At least one, in link order.
  explicit loaded_code(const std::vector<named_file>& objects);
  ~loaded_code();

  const image& memory() const;
  bool is_linked() const;
  // For an error that cannot be laid to one file.
  std::string name() const;

  // The linked file, or the object, that an address lies in.
  const std::string& file_at(std::uint64_t address) const;
  // That file's debug information, which is read on first use.
  debug_info& debug_info_at(std::uint64_t address);

  // One for each file whose debug information was asked for and cannot be read.
  std::vector<gap> debug_gaps() const;

  // The content of each file's section of this name, loaded or not.
  std::vector<bytes> sections_named(std::string_view name) const;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace cuconst::tool
