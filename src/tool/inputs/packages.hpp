// Finds the files worth judging in a folder, with all those below it, and in a wheel.
#pragma once

#include <cstdio>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tool/inputs/input.hpp"

struct zip;

namespace cuconst::tool {

struct folder_content {
  std::vector<std::string> code;  // ELF files and archives, sorted, with the symbolic links last
  std::vector<std::string> wheels;
  std::vector<std::string> unjudged;  // what could not be looked at, each with its cause
};

// Links to files are followed. Links to folders are not, since they often lead out of the tree or back up it.
folder_content read_folder(const std::string& path);

// A Python wheel is a zip file. Its ELF files and archives are unpacked into temporary files that have no
// names, so no member's name can lead anywhere, and nothing is left behind however the process ends.

// Whether the file is a zip file, or is named as a wheel.
bool is_wheel(const std::string& path);

class unpacked_wheel {
 public:
  // Unpacks the members whose names `is_wanted` accepts. Throws, naming the wheel, if it is unusable as a
  // whole.
  unpacked_wheel(const std::string& path, const std::function<bool(const std::string&)>& is_wanted);

  // They can be read as long as this object lasts.
  const std::vector<file_location>& code() const { return code_; }
  // The members that could not be unpacked, each with its cause.
  const std::vector<std::string>& unjudged() const { return unjudged_; }

 private:
  void unpack_member(zip* from, std::uint64_t index, std::uint64_t size, file_location location);

  std::vector<std::unique_ptr<std::FILE, int (*)(std::FILE*)>> temporaries_;
  std::uint64_t unpacked_bytes_ = 0;
  std::vector<file_location> code_;
  std::vector<std::string> unjudged_;
};

struct collected_file {
  file_location location;
  file_kind kind;
};

// The executables, libraries, objects and archives that were found in folders or in a wheel, each once.
class collection {
 public:
  // Passes over what is no host code, and a second path to a file or a copy beside it, which is what a wheel
  // makes of a symbolic link.
  void add(const file_location& location);

  bool empty() const { return files_.empty() && unjudged_.empty(); }
  std::vector<file_location> of_kind(file_kind wanted) const;
  // The linked files that cannot be read, each with its cause.
  const std::vector<std::string>& unjudged() const { return unjudged_; }

  // The first of the loader's `candidates` that is here. Failing that, the library of that name which lies
  // nearest to `needed_by`, since a package often relies on LD_LIBRARY_PATH or on loading it first. Or null.
  const file_location* find_library(const std::string& name, const std::vector<std::string>& candidates,
                                    const file_location& needed_by) const;

 private:
  const collected_file* find_twin(const file_location& location, bytes content) const;
  const collected_file* add_new(const file_location& location, bytes content);

  std::deque<collected_file> files_;
  std::map<std::string, const collected_file*> by_identity_;
  std::multimap<std::size_t, const collected_file*> libraries_by_size_;
  std::multimap<std::string, const collected_file*> libraries_by_name_;
  std::vector<std::string> unjudged_;
};

}  // namespace cuconst::tool
