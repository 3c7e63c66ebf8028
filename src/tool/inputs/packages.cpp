// In a folder, only the first bytes of each file are read.
#include "tool/inputs/packages.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "tool/inputs/input.hpp"
#include "tool/util/files.hpp"

namespace cuconst::tool {

namespace {

// CMake tries out each compiler in CMakeFiles/VERSION/, and leaves small CUDA programs there.
bool holds_cmake_trials(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::exists(folder / "CMakeSystem.cmake", ignored);
}

void add_file_of_folder(const std::string& path, folder_content& to) {
  if (ends_with(path, ".whl")) return to.wheels.push_back(path);
  std::error_code ignored;
  if (std::filesystem::is_empty(path, ignored)) return;
  try {
    if (may_be_host_code(mapped_file(path).content())) to.code.push_back(path);
  } catch (const error& cause) {
    to.unjudged.push_back(path + ": " + cause.what());
  }
}

void walk_folder(const std::filesystem::path& folder, folder_content& to) {
  std::error_code failure;
  std::vector<std::filesystem::directory_entry> entries;
  for (std::filesystem::directory_iterator each(folder, failure), end; each != end; each.increment(failure)) {
    entries.push_back(*each);
  }
  if (failure) to.unjudged.push_back(folder.string() + ": cannot be read: " + failure.message());
  std::sort(entries.begin(), entries.end());
  for (const std::filesystem::directory_entry& entry : entries) {
    const std::filesystem::path path = folder == "." ? entry.path().filename() : entry.path();
    if (entry.is_regular_file(failure)) {
      add_file_of_folder(path, to);
    } else if (entry.is_directory(failure) && !entry.is_symlink(failure) && !holds_cmake_trials(path)) {
      walk_folder(path, to);
    }
  }
}

}  // namespace

folder_content read_folder(const std::string& path) {
  folder_content content;
  walk_folder(path, content);
  std::stable_partition(content.code.begin(), content.code.end(), [](const std::string& each) {
    std::error_code ignored;
    return !std::filesystem::is_symlink(each, ignored);
  });
  return content;
}

// libzip reads a wheel and checks each member's checksum. A member's stated size may be a lie, so no more
// than that is ever written.
namespace {

constexpr std::uint64_t most_unpacked_bytes = std::uint64_t{16} << 30;

std::unique_ptr<zip_t, void (*)(zip_t*)> open_zip(const std::string& path) {
  const mapped_file readable(path);  // its errors are plainer than libzip's
  int code = 0;
  zip_t* opened = zip_open(path.c_str(), ZIP_RDONLY, &code);
  if (opened != nullptr) return {opened, zip_discard};
  if (code == ZIP_ER_MEMORY) throw std::bad_alloc();
  zip_error_t failure;
  zip_error_init_with_code(&failure, code);
  const std::string cause = zip_error_strerror(&failure);
  zip_error_fini(&failure);
  throw error("is cut short or damaged, and cannot be read as a wheel: " + cause);
}

bool leaves_its_folder(const std::filesystem::path& member) {
  const std::filesystem::path normal = member.lexically_normal();
  return normal.is_absolute() || (!normal.empty() && *normal.begin() == "..");
}

[[noreturn]] void cannot_write_temporary() {
  throw error(std::string("cannot be unpacked into the temporary folder: ") + std::strerror(errno) +
              "; set TMPDIR");
}

std::FILE* nameless_temporary_file() {
  std::string path = temporary_root() + "/cuconst-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) cannot_write_temporary();
  unlink(path.c_str());
  return fdopen(descriptor, "w");
}

// Empty at the member's end.
bytes next_block(zip_file_t* member, std::string& buffer) {
  const zip_int64_t size = zip_fread(member, buffer.data(), buffer.size());
  if (size < 0) throw error(std::string("is damaged: ") + zip_file_strerror(member));
  return {buffer.data(), static_cast<std::size_t>(size)};
}

}  // namespace

bool is_wheel(const std::string& path) {
  try {
    return ends_with(path, ".whl") || starts_with(mapped_file(path).content().text(), "PK\x03\x04");
  } catch (const error&) {
    return false;
  }
}

unpacked_wheel::unpacked_wheel(const std::string& path,
                               const std::function<bool(const std::string&)>& is_wanted) {
  const auto wheel = in_file(path, [&] { return open_zip(path); });
  for (zip_int64_t index = 0; index < zip_get_num_entries(wheel.get(), 0); ++index) {
    zip_stat_t member;
    if (zip_stat_index(wheel.get(), index, 0, &member) != 0) {
      throw error(path + ": is damaged: " + zip_strerror(wheel.get()));
    }
    if (leaves_its_folder(member.name)) {
      throw error(path + ": is no proper wheel: its member " + member.name + " would lie outside it");
    }
    if (!is_wanted(member.name)) continue;
    const file_location location{path + "(" + member.name + ")", "", path + "/" + member.name};
    try {
      unpack_member(wheel.get(), index, member.size, location);
    } catch (const error& cause) {
      unjudged_.push_back(location.name + ": " + cause.what());
    }
  }
}

void unpacked_wheel::unpack_member(zip* from, std::uint64_t index, std::uint64_t size,
                                   file_location location) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member(zip_fopen_index(from, index, 0), zip_fclose);
  if (!member) throw error(std::string("cannot be unpacked: ") + zip_strerror(from));
  std::string buffer(std::size_t{1} << 16, '\0');
  bytes block = next_block(member.get(), buffer);
  if (!may_be_host_code(block)) {
    // Damage to a library's first bytes must not make it pass for some other file.
    const bool is_named_as_library = ends_with(location.tree_path, ".so");
    for (std::uint64_t read = 0; is_named_as_library && !block.empty() && read <= most_unpacked_bytes;) {
      read += block.size();
      block = next_block(member.get(), buffer);
    }
    return;
  }
  if (size > most_unpacked_bytes - unpacked_bytes_) {
    throw error("is too large: at most 16 GB of a wheel are unpacked; unpack it, and name the folder");
  }
  unpacked_bytes_ += size;

  std::FILE* file = temporaries_.emplace_back(nameless_temporary_file(), std::fclose).get();
  for (std::uint64_t left = size; !block.empty(); block = next_block(member.get(), buffer)) {
    if (block.size() > left) throw error("is damaged: it is longer than the wheel says");
    if (std::fwrite(block.data(), 1, block.size(), file) != block.size()) cannot_write_temporary();
    left -= block.size();
  }
  if (std::fflush(file) != 0) cannot_write_temporary();
  location.readable = "/proc/self/fd/" + std::to_string(fileno(file));
  code_.push_back(std::move(location));
}

// A collection keeps no file open, because a build folder can have more objects than a process may map.
namespace {

std::string folder_of(const file_location& file) {
  return std::filesystem::path(file.tree_path).parent_path();
}

std::ptrdiff_t common_path_length(const file_location& one, const file_location& other) {
  const std::string &a = one.tree_path, &b = other.tree_path;
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
}

}  // namespace

void collection::add(const file_location& location) {
  try {
    const auto [known, is_new] = by_identity_.try_emplace(identity_of(location.tree_path));
    const collected_file*& file = known->second;
    if (is_new) {
      const mapped_file mapping = in_file(location.name, [&] { return mapped_file(location.readable); });
      file = find_twin(location, mapping.content());
      if (file == nullptr) file = add_new(location, mapping.content());
    }
    if (file != nullptr && file->kind == file_kind::library)
      libraries_by_name_.emplace(base_name(location.tree_path), file);
  } catch (const error& cause) {
    unjudged_.emplace_back(cause.what());
  }
}

const collected_file* collection::find_twin(const file_location& location, bytes content) const {
  for (auto [each, end] = libraries_by_size_.equal_range(content.size()); each != end; ++each) {
    const file_location& other = each->second->location;
    if (folder_of(other) != folder_of(location)) continue;
    if (mapped_file(other.readable).content().text() == content.text()) return each->second;
  }
  return nullptr;
}

const collected_file* collection::add_new(const file_location& location, bytes content) {
  const file_kind kind = in_file(location.name, [&] { return kind_of(content); });
  if (kind == file_kind::other) return nullptr;
  const bool is_linked = kind == file_kind::executable || kind == file_kind::library;
  const std::string soname = is_linked ? input_file(location).needs().soname : "";
  const collected_file* added = &files_.emplace_back(collected_file{location, kind});
  if (kind == file_kind::library) {
    libraries_by_size_.emplace(content.size(), added);
    libraries_by_name_.emplace(soname, added);
  }
  return added;
}

std::vector<file_location> collection::of_kind(file_kind wanted) const {
  std::vector<file_location> found;
  for (const collected_file& each : files_) {
    if (each.kind == wanted) found.push_back(each.location);
  }
  return found;
}

const file_location* collection::find_library(const std::string& name,
                                              const std::vector<std::string>& candidates,
                                              const file_location& needed_by) const {
  const auto [first, end] = libraries_by_name_.equal_range(std::string(base_name(name)));
  if (first == end) return nullptr;
  for (const std::string& candidate : candidates) {
    const auto found = by_identity_.find(identity_of(candidate));
    if (found != by_identity_.end() && found->second != nullptr) return &found->second->location;
  }
  const auto is_farther = [&](const auto& one, const auto& other) {
    return common_path_length(one.second->location, needed_by) <
           common_path_length(other.second->location, needed_by);
  };
  return &std::max_element(first, end, is_farther)->second->location;
}

}  // namespace cuconst::tool
