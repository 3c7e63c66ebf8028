// The order is that of ld.so(8): the rpath, LD_LIBRARY_PATH, the runpath, the cache and the system's folders.
#include "tool/inputs/search_path.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "tool/elf/elf.hpp"
#include "tool/util/files.hpp"
#include "tool/util/lists.hpp"
#include "tool/util/mapped_file.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

using path_list = std::vector<std::string>;

path_list system_folders() {
  return {"/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/lib64", "/usr/lib64", "/lib", "/usr/lib"};
}

// Replaces $NAME and ${NAME}.
std::string with_value(std::string path, const std::string& name, const std::string& value) {
  for (const std::string& spelling : {"${" + name + "}", "$" + name}) {
    for (std::size_t at = 0; (at = path.find(spelling, at)) != std::string::npos; at += value.size()) {
      path.replace(at, spelling.size(), value);
    }
  }
  return path;
}

// What $LIB and $PLATFORM stand for depends on the distribution and the processor, so each meaning is tried.
path_list meanings_of(const std::string& path, const std::string& origin) {
  if (path.find('$') == std::string::npos) return {path};
  path_list meanings;
  for (const char* lib : {"lib/x86_64-linux-gnu", "lib64", "lib"}) {
    for (const char* platform : {"x86_64", "haswell"}) {
      const std::string meaning =
          with_value(with_value(with_value(path, "LIB", lib), "PLATFORM", platform), "ORIGIN", origin);
      if (meanings.empty() || meanings.back() != meaning) meanings.push_back(meaning);
    }
  }
  return meanings;
}

path_list folders_in(std::string_view list, const std::string& origin, std::string_view separators = ":") {
  path_list folders;
  while (!list.empty()) {
    const std::string folder(list.substr(0, list.find_first_of(separators)));
    list.remove_prefix(std::min(list.size(), folder.size() + 1));
    append(folders, meanings_of(folder.empty() ? "." : folder, origin));
  }
  return folders;
}

path_list paths_in_folders(const path_list& folders, const std::string& name) {
  path_list paths;
  for (const std::filesystem::path folder : folders) {
    // The loader prefers the builds for newer processors, but they come from the same source.
    for (const char* below :
         {"", "glibc-hwcaps/x86-64-v2", "glibc-hwcaps/x86-64-v3", "glibc-hwcaps/x86-64-v4"}) {
      paths.push_back(folder / below / name);
    }
  }
  return paths;
}

path_list cached_paths(const std::string& name) {
  try {
    return paths_in_loader_cache(mapped_file("/etc/ld.so.cache").content(), name);
  } catch (const error&) {
    return {};  // the loader does without it too
  }
}

}  // namespace

library_needs read_library_needs(const elf_file& elf, const std::string& path) {
  library_needs result;
  const elf_section* table = elf.find(".dynamic");
  if (table == nullptr) return result;
  const bytes strings = elf.section(table->header.sh_link).content;
  // The loader resolves links in the path of the program, but not in that of a library.
  std::error_code ignored;
  const bool is_program = elf.find(".interp") != nullptr;
  const auto whole_path = std::filesystem::absolute(is_program ? identity_of(path) : path, ignored);
  const std::string& origin = result.origin = whole_path.parent_path();
  for (std::uint64_t at = 0; table->content.holds(at, sizeof(Elf64_Dyn)); at += sizeof(Elf64_Dyn)) {
    const auto entry = table->content.read<Elf64_Dyn>(at);
    const auto text = [&] { return strings.string_at(entry.d_un.d_val); };
    if (entry.d_tag == DT_NULL) break;
    if (entry.d_tag == DT_SONAME) result.soname = text();
    if (entry.d_tag == DT_NEEDED) result.needed.emplace_back(text());
    if (entry.d_tag == DT_RPATH) result.rpath = folders_in(text(), origin);
    if (entry.d_tag == DT_RUNPATH) result.runpath = folders_in(text(), origin);
  }
  if (!result.runpath.empty()) result.rpath.clear();
  return result;
}

path_list library_candidates(const std::string& name, const library_needs& file, const path_list& inherited,
                             const library_needs& program) {
  if (name.find('/') != std::string::npos) {
    path_list paths = meanings_of(name, file.origin);
    // A relative path counts from wherever the program is started, which is often its own folder.
    paths.push_back(std::filesystem::path(file.origin) / name);
    return paths;
  }
  path_list folders = file.rpath;
  if (file.runpath.empty()) append(folders, inherited);
  if (const char* list = std::getenv("LD_LIBRARY_PATH"))
    append(folders, folders_in(list, program.origin, ":;"));
  append(folders, file.runpath);
  path_list paths = paths_in_folders(folders, name);
  append(paths, cached_paths(name));
  for (const std::string& folder : system_folders()) paths.emplace_back(folder).append("/").append(name);
  return paths;
}

// A header of 48 bytes, and then 24 for each library, with the offsets of its name and its path. Before glibc
// 2.32 a table in an older format came first.
path_list paths_in_loader_cache(bytes cache, std::string_view name) {
  const std::size_t start = cache.text().find("glibc-ld.so.cache1.1");
  if (start == std::string_view::npos) return {};
  cache = cache.from(start);
  path_list paths;
  for (std::uint64_t index = 0, count = cache.read<std::uint32_t>(20); index < count; ++index) {
    const bytes entry = cache.sub(48 + 24 * index, 24);
    const bytes key = cache.from(entry.read<std::uint32_t>(4));
    if (!starts_with(key.text(), name) || key.string_at(0) != name) continue;
    paths.emplace_back(cache.string_at(entry.read<std::uint32_t>(8)));
  }
  return paths;
}

// Only those linker scripts are read that are a list of commands of the form NAME ( ARGUMENTS ). One that
// lays out sections stands for no library.
namespace {

// Removes a word, a quoted name or a bracket from the front of `text`. Empty at the end.
std::string_view take_script_word(std::string_view& text) {
  const auto take = [&](std::size_t length) {
    const std::string_view taken = text.substr(0, length);
    text.remove_prefix(taken.size());
    return taken;
  };
  take(text.find_first_not_of(" \t\r\n,;"));
  while (starts_with(text, "/*")) {
    take(text.find("*/", 2));
    take(2);
    take(text.find_first_not_of(" \t\r\n,;"));
  }
  if (!starts_with(text, "\"")) return take(std::max<std::size_t>(text.find_first_of(" \t\r\n,;()"), 1));
  take(1);
  const std::string_view quoted = take(text.find('"'));
  take(1);
  return quoted;
}

// Where the linker looks for -lNAME when it is given no -L.
path_list linker_folders() {
  const char* list = std::getenv("LIBRARY_PATH");
  path_list folders = folders_in(list != nullptr ? list : "", ".");
  folders.emplace_back("/usr/local/lib");
  append(folders, system_folders());
  return folders;
}

std::string find_script_input(const std::string& input, const std::vector<std::string>& folders) {
  std::vector<std::string> names{input};
  if (starts_with(input, "-l:")) {
    names = {input.substr(3)};
  } else if (starts_with(input, "-l")) {
    names = {"lib" + input.substr(2) + ".so", "lib" + input.substr(2) + ".a"};
  }
  for (const std::string& folder : folders) {
    for (const std::string& name : names) {
      std::error_code ignored;
      const std::filesystem::path candidate = std::filesystem::path(folder) / name;
      if (std::filesystem::exists(candidate, ignored)) return candidate;
    }
  }
  return input;
}

}  // namespace

linker_script read_linker_script(std::string_view text) {
  linker_script script;
  for (std::string_view command; !(command = take_script_word(text)).empty();) {
    if (take_script_word(text) != "(") return {};
    for (int open = 1; open != 0;) {
      const std::string_view word = take_script_word(text);
      if (word.empty()) return {};
      if (word == "(" || word == ")") {
        open += word == "(" ? 1 : -1;
      } else if (command == "SEARCH_DIR") {
        script.folders.emplace_back(word.substr(word[0] == '=' ? 1 : 0));  // = stands for the system's root
      } else if ((command == "GROUP" || command == "INPUT") && word != "AS_NEEDED") {
        script.inputs.emplace_back(word);
      }
    }
  }
  return script;
}

std::vector<std::string> find_inputs(const linker_script& script, const std::string& path) {
  std::vector<std::string> folders{std::filesystem::path(path).parent_path(), ""};
  for (const std::vector<std::string>& more : {script.folders, linker_folders()}) {
    folders.insert(folders.end(), more.begin(), more.end());
  }
  std::vector<std::string> paths;
  paths.reserve(script.inputs.size());
  for (const std::string& input : script.inputs) paths.push_back(find_script_input(input, folders));
  return paths;
}

}  // namespace cuconst::tool
