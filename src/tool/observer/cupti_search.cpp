// Newer versions come first, because CUPTI cannot show a call that is newer than itself. One that is too new
// for the driver fails to start, and the caller moves on to the next.
#include "tool/observer/cupti_search.hpp"

#include <glob.h>
#include <unistd.h>

#include <cstdlib>

#include "tool/util/text.hpp"

namespace cuconst::tool::observer {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> toolkit_roots(const std::vector<std::string>& loaded,
                                       const std::string& built_with) {
  std::vector<std::string> roots{variable("CUDA_HOME"), variable("CUDA_PATH")};
  for (const std::string& path : loaded) {
    if (!starts_with(base_name(path), "libcudart.so")) continue;
    const std::string folder = path.substr(0, path.rfind('/'));
    // The second is where pip puts CUDA 12's packages.
    roots.insert(roots.end(), {folder + "/..", folder + "/../../cuda_cupti"});
  }
  const std::string path = variable("PATH") + ":";
  for (std::size_t start = 0, end = 0; (end = path.find(':', start)) != std::string::npos; start = end + 1) {
    const std::string folder = path.substr(start, end - start);
    if (starts_with(folder, "/") && ::access((folder + "/nvcc").c_str(), X_OK) == 0) {
      roots.push_back(folder + "/..");
    }
  }
  roots.push_back(built_with);
  glob_t installed{};
  glob("{/usr/local/cuda*,/opt/cuda}", GLOB_BRACE, nullptr, &installed);
  roots.insert(roots.end(), installed.gl_pathv, installed.gl_pathv + installed.gl_pathc);
  globfree(&installed);
  return roots;
}

}  // namespace

std::vector<std::string> cupti_candidates(const std::vector<std::string>& loaded,
                                          const std::string& built_with) {
  for (const std::string& path : loaded) {
    const std::string_view name = base_name(path);
    if (starts_with(name, "libcupti.so") || starts_with(name, "libcupti-")) return {path};
  }
  const std::vector<std::string> roots = toolkit_roots(loaded, built_with);
  std::vector<std::string> candidates;
  for (const char* name : {"libcupti.so.13", "libcupti.so", "libcupti.so.12"}) {
    candidates.emplace_back(name);
    for (const std::string& root : roots) {
      for (const char* folder : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"}) {
        const std::string path = root + folder + name;
        if (!root.empty() && ::access(path.c_str(), R_OK) == 0) candidates.push_back(path);
      }
    }
  }
  return candidates;
}

}  // namespace cuconst::tool::observer
