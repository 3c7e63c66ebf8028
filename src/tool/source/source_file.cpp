// Which files may be edited, and what an edited file keeps.
#include "tool/source/source_file.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <climits>
#include <cstring>
#include <fstream>
#include <sstream>

#include "tool/util/files.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

namespace fs = std::filesystem;

// Python's packages count too, since a virtual environment often lies in the project's folder.
bool is_system_header(const std::string& path) {
  for (const char* folder : {"/usr/include/", "/usr/lib/", "/usr/local/include/", "/usr/local/cuda"}) {
    if (starts_with(path, folder)) return true;
  }
  return path.find("/site-packages/") != std::string::npos ||
         path.find("/dist-packages/") != std::string::npos;
}

// The nearest folder of CMake's tells, up to the working folder. One that has both files is a project that is
// built in place. A project that FetchContent has fetched counts as a source.
bool is_in_build_folder(fs::path file, const fs::path& folder) {
  std::error_code unreadable;
  while (file != folder) {
    file = file.parent_path();
    if (fs::exists(file / "CMakeLists.txt", unreadable)) return false;
    if (fs::exists(file / "CMakeCache.txt", unreadable)) return true;
  }
  return false;
}

// Access control lists are among these. One that cannot be set, such as a security label, is the system's
// own.
void copy_extended_attributes(const fs::path& from, int to) {
  std::string names(XATTR_LIST_MAX, '\0');
  std::string value(XATTR_SIZE_MAX, '\0');
  const ssize_t length = listxattr(from.c_str(), names.data(), names.size());
  for (const char* name = names.data(); name - names.data() < length; name += std::strlen(name) + 1) {
    const ssize_t size = getxattr(from.c_str(), name, value.data(), value.size());
    if (size >= 0) fsetxattr(to, name, value.data(), static_cast<std::size_t>(size), 0);
  }
}

bool take_over_from(const fs::path& original, int draft) {
  struct stat status {};
  if (stat(original.c_str(), &status) != 0 || fchown(draft, status.st_uid, status.st_gid) != 0) return false;
  copy_extended_attributes(original, draft);
  return fchmod(draft, status.st_mode & ALLPERMS) == 0 && fsync(draft) == 0;
}

}  // namespace

void require_own_source(const fs::path& real, const std::string& recorded, const fs::path& folder) {
  if (is_system_header(real)) {
    throw cannot_edit(
        "it is declared in a system header",
        "write a small header that includes this one and <cuconst/declare.hpp> and shares the variable with "
        "CUCONST_SHARE, and include that in its place");
  }
  if (*real.lexically_relative(folder).begin() == "..") {
    const std::string file = real == recorded ? "its file is" : "its file is really " + real.string() + ",";
    throw cannot_edit(file + " outside the working folder",
                      "run cuconst fix in a folder that holds that file");
  }
  if (is_in_build_folder(real, folder)) {
    throw cannot_edit("its file is in a build folder, where CMake would overwrite the edit",
                      "add the #include and CUCONST_SHARE to the source from which that file is made");
  }
}

std::string read_source(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::ostringstream text;
  text << stream.rdbuf();
  std::error_code failure;
  if (!stream || text.str().size() != fs::file_size(file, failure))
    throw cannot_edit("its file cannot be read");
  return text.str();
}

std::string text_or_nothing(const fs::path& file) {
  try {
    return read_source(file);
  } catch (const cannot_edit&) {
    return {};
  }
}

void require_writable(const fs::path& file) {
  // The mode is asked too, because root may write anything.
  struct stat status {};
  if (stat(file.c_str(), &status) != 0 || (status.st_mode & 0222) == 0 || access(file.c_str(), W_OK) != 0) {
    throw cannot_edit("its file is read-only", "make the file writable, and run cuconst fix again");
  }
  if (access(file.parent_path().c_str(), W_OK) != 0) {
    throw cannot_edit("its folder is read-only, so the file cannot be replaced in one step");
  }
  // Renaming would part the names, and writing in place could change a file outside the working folder.
  if (status.st_nlink > 1) throw cannot_edit("its file has another name, by a hard link");
}

void replace_source(const fs::path& file, const std::string& text) {
  const auto finish = [&](int draft) { return take_over_from(file, draft); };
  const std::error_code failure = replace_file(file, text, S_IRUSR | S_IWUSR, finish);
  if (!failure) return;
  const bool lacks_owner = failure == std::errc::operation_not_permitted;
  throw cannot_edit("its file cannot be written: " +
                    (lacks_owner ? "it would lose its owner" : failure.message()));
}

}  // namespace cuconst::tool
