// Finds the linked files that no other file needs, groups those, and then places the objects and archives.
#include "tool/inputs/sort_programs.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>
#include <unordered_set>

#include "tool/inputs/program.hpp"
#include "tool/util/files.hpp"
#include "tool/util/lists.hpp"

namespace cuconst::tool {
namespace {

struct unlinked_file {
  file_location location;
  std::vector<std::size_t> device_code;
  bool has_main = false;
  std::string unjudged;  // why some of it is; empty if none
};

std::vector<unlinked_file> read_unlinked(const std::vector<file_location>& locations) {
  std::vector<unlinked_file> files;
  for (const file_location& location : locations) {
    unlinked_file& file = files.emplace_back();
    file.location = location;
    try {
      const input_file input(location);
      file.device_code = input.device_code_hashes();
      file.has_main = input.defines_main();
      if (!input.unjudged().empty()) file.unjudged = input.unjudged()[0];
    } catch (const error& cause) {
      file.unjudged = cause.what();
    }
  }
  return files;
}

class unlinked_sorter {
 public:
  unlinked_sorter(const std::vector<file_location>& judged, sorted_programs& to) : to_(to) {
    for (const unlinked_file& each : read_unlinked(judged))
      linked_.insert(each.device_code.begin(), each.device_code.end());
  }

  void add_archive(const unlinked_file& archive) {
    const bool is_apart = !archive.device_code.empty() && count_in(linked_, archive) == 0;
    if (is_apart || (linked_.empty() && !archive.unjudged.empty())) {
      to_.programs.push_back({archive.location.name, {archive.location}});
      accounted_for_.insert(archive.device_code.begin(), archive.device_code.end());
    } else {
      leave_out(archive);
    }
  }

  // A build that failed at its link leaves the program's own objects, and those of its archives beside them.
  bool is_unlinked_program(const std::vector<unlinked_file>& archives,
                           const std::vector<unlinked_file>& objects) const {
    std::unordered_set<std::size_t> loose;
    for (const unlinked_file& each : objects) loose.insert(each.device_code.begin(), each.device_code.end());
    const auto is_loose_too = [&](const unlinked_file& archive) {
      return archive.unjudged.empty() && count_in(loose, archive) == archive.device_code.size();
    };
    return linked_.empty() && count_if(objects, std::mem_fn(&unlinked_file::has_main)) == 1 &&
           all(archives, is_loose_too);
  }

  void add_objects(const std::vector<unlinked_file>& objects) {
    if (linked_.empty() && accounted_for_.empty()) return add_objects_as_program(objects);
    for (const unlinked_file& each : objects) leave_out(each);
  }

  void add_gaps() {
    if (!left_out_.empty()) {
      to_.gaps.push_back(
          {&gaps::unlinked_code, left_out_.size(),
           "some device code is in no program here, and was not judged: " + listed(left_out_, 3) +
               "; link it, or name it with the other files of its program"});
    }
    if (!unjudged_.empty()) {
      to_.gaps.push_back({&gaps::unreadable_object, unjudged_.size(),
                          "not every object and archive could be read: " + listed(unjudged_, 1)});
    }
  }

 private:
  static std::size_t count_in(const std::unordered_set<std::size_t>& known, const unlinked_file& file) {
    return std::count_if(file.device_code.begin(), file.device_code.end(),
                         [&](std::size_t hash) { return known.count(hash) != 0; });
  }

  void leave_out(const unlinked_file& file) {
    bool is_judged = true;
    for (const std::size_t hash : file.device_code) {
      // So that an archive and its objects are not both listed.
      if (linked_.count(hash) == 0 && accounted_for_.insert(hash).second) is_judged = false;
    }
    if (!is_judged) left_out_.push_back(file.location.name);
    if (!file.unjudged.empty()) unjudged_.push_back(file.unjudged);
  }

  void add_objects_as_program(const std::vector<unlinked_file>& objects) {
    found_program all{"the objects", {}};
    std::vector<std::string> mains;
    bool counts = false;
    for (const unlinked_file& each : objects) {
      all.files.push_back(each.location);
      if (each.has_main) mains.push_back(each.location.name);
      counts |= !each.device_code.empty() || !each.unjudged.empty();
    }
    if (!counts) return;
    if (mains.size() <= 1) return to_.programs.push_back(all);
    to_.unjudged.push_back("the objects are of several programs, since " + listed(mains, 3) +
                           " each define main; link them, or name those of one program");
  }

  sorted_programs& to_;
  std::unordered_set<std::size_t> linked_;
  std::unordered_set<std::size_t> accounted_for_;  // not linked, but judged or listed as left out
  std::vector<std::string> left_out_;
  std::vector<std::string> unjudged_;
};

// `judged` are the files with device code that the programs have so far.
void add_unlinked_code(const std::vector<file_location>& archives, const std::vector<file_location>& objects,
                       const std::vector<file_location>& judged, sorted_programs& to) {
  if (archives.empty() && objects.empty()) return;
  unlinked_sorter sorter(judged, to);
  const std::vector<unlinked_file> read_archives = read_unlinked(archives);
  const std::vector<unlinked_file> read_objects = read_unlinked(objects);
  if (!sorter.is_unlinked_program(read_archives, read_objects)) {
    for (const unlinked_file& each : read_archives) sorter.add_archive(each);
  }
  sorter.add_objects(read_objects);
  sorter.add_gaps();
}

bool is_python_package(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::exists(folder / "__init__.py", ignored);
}

// A package may load a plain library too, as with ctypes.
bool is_loaded_by_python(const file_location& library) {
  return is_python_package(std::filesystem::path(library.tree_path).parent_path()) ||
         input_file(library).is_python_module();
}

// The outermost folder of the Python package that a module lies in, or else its own folder.
std::string python_package_of(const file_location& module) {
  std::filesystem::path folder = std::filesystem::path(identity_of(module.tree_path)).parent_path();
  while (folder.has_relative_path() && is_python_package(folder.parent_path())) folder = folder.parent_path();
  return shown_path(folder);
}

class program_sorter {
 public:
  explicit program_sorter(const collection& found) : found_(found) {}

  sorted_programs sort_folders(const std::vector<file_location>& named) {
    if (!named.empty()) add_program(named[0].name, named);
    const bool executable_is_named = !executables_.empty();
    add_executables();
    std::map<std::string, std::vector<file_location>> python_packages;
    for (const file_location& library : unneeded_libraries()) {
      if (executable_is_named) {
        sorted_.programs[0].files.push_back(library);
      } else if (is_loaded_by_python(library)) {
        python_packages[python_package_of(library)].push_back(library);
      } else if (!add_as_plugin(library)) {
        add_lone_library(library);
      }
    }
    for (const auto& [package, modules] : python_packages) sorted_.programs.push_back({package, modules});
    return finish();
  }

  sorted_programs sort_wheel(const std::string& wheel) {
    add_executables();
    found_program in_python{wheel, {}};
    for (const file_location& library : unneeded_libraries()) {
      if (input_file(library).is_python_module() || !add_as_plugin(library))
        in_python.files.push_back(library);
    }
    if (!in_python.files.empty()) sorted_.programs.push_back(in_python);
    return finish();
  }

 private:
  bool is_taken(const file_location& file) const { return taken_.count(identity_of(file.tree_path)) != 0; }

  void take(const program& files) {
    for (const program_file& each : files.files()) {
      const file_location& location = each.input->location();
      const bool is_new = taken_.insert(identity_of(location.tree_path)).second;
      if (is_new && each.input->has_modules()) with_device_code_.push_back(location);
    }
  }

  void add_program(const std::string& name, const std::vector<file_location>& files) {
    const program opened(files, &found_);
    take(opened);
    if (!opened.files().empty() && opened.files()[0].at_start)
      executables_.emplace_back(sorted_.programs.size(), opened.files()[0].input->location());
    sorted_.programs.push_back({name, files});
  }

  void add_executables() {
    for (const file_location& each : found_.of_kind(file_kind::executable)) {
      if (!is_taken(each)) add_program(each.name, {each});
    }
  }

  // A library brings more files than any that it needs, so the order puts it before them.
  std::vector<file_location> unneeded_libraries() {
    std::multimap<std::size_t, file_location, std::greater<>> by_file_count;
    for (const file_location& each : found_.of_kind(file_kind::library)) {
      if (!is_taken(each)) by_file_count.emplace(program({each}, &found_).files().size(), each);
    }
    std::vector<file_location> unneeded;
    for (const auto& [count, each] : by_file_count) {
      if (is_taken(each)) continue;
      const program opened({each}, &found_);
      take(opened);
      if (!opened.what_counts().empty()) unneeded.push_back(each);
    }
    return unneeded;
  }

  // Gives the library to each executable that has its name, presumably for dlopen. False if there is none.
  bool add_as_plugin(const file_location& library) {
    const std::string_view file_name = base_name(library.tree_path);
    const std::string_view without_version = file_name.substr(0, file_name.find(".so."));
    const std::string name = std::string(without_version) + (without_version == file_name ? "" : ".so");
    bool is_added = false;
    for (const auto& [index, executable] : executables_) {
      if (!input_file(executable).has_file_name(name)) continue;
      sorted_.programs[index].files.push_back(library);
      is_added = true;
    }
    return is_added;
  }

  void add_lone_library(const file_location& library) {
    sorted_.programs.push_back({library.name, {library}});
    if (input_file(library).has_modules()) lone_libraries_.push_back(library.name);
  }

  sorted_programs finish() {
    if (!lone_libraries_.empty() && sorted_.programs.size() > 1) {
      sorted_.gaps.push_back(
          {&gaps::lone_library, lone_libraries_.size(),
           "judged alone, since nothing here needs it: " + listed(lone_libraries_, 3) +
               "; if a program opens it with dlopen, name it with the files of that program"});
    }
    const auto untaken = [&](file_kind kind) {
      std::vector<file_location> files = found_.of_kind(kind);
      erase_if(files, [&](const file_location& each) { return is_taken(each); });
      return files;
    };
    add_unlinked_code(untaken(file_kind::archive), untaken(file_kind::object), with_device_code_, sorted_);
    sorted_.unjudged.insert(sorted_.unjudged.begin(), found_.unjudged().begin(), found_.unjudged().end());
    return std::move(sorted_);
  }

  const collection& found_;
  sorted_programs sorted_;
  std::vector<std::pair<std::size_t, file_location>> executables_;  // each with the index of its program
  std::set<std::string> taken_;                                     // the identities of the programs' files
  std::vector<file_location> with_device_code_;                     // among those
  std::vector<std::string> lone_libraries_;
};

}  // namespace

sorted_programs programs_in_folders(const collection& found, const std::vector<file_location>& named) {
  return program_sorter(found).sort_folders(named);
}

sorted_programs programs_in_wheel(const collection& found, const std::string& wheel) {
  return program_sorter(found).sort_wheel(wheel);
}

}  // namespace cuconst::tool
