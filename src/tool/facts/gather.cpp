// Turns the paths of the command line into programs, gathers the facts of each, and puts those together.
#include "tool/facts/gather.hpp"

#include <filesystem>
#include <set>

#include "tool/device/nvidia_libraries.hpp"
#include "tool/inputs/packages.hpp"
#include "tool/inputs/program.hpp"
#include "tool/inputs/sort_programs.hpp"
#include "tool/util/files.hpp"

namespace cuconst::tool {
namespace {

constexpr const char* holds_no_code = ": holds no Linux executable, library or object to judge";

template <class T, class Key>
void append_new(std::vector<T>& to, const std::vector<T>& items, Key key_of) {
  std::set<decltype(key_of(items[0]))> known;
  for (const T& each : to) known.insert(key_of(each));
  for (const T& each : items) {
    if (known.count(key_of(each)) == 0) to.push_back(each);
  }
}

class multi_program_gatherer {
 public:
  multi_program_gatherer(variable_filter wanted, const progress& report_progress)
      : wanted_(wanted), report_progress_(report_progress) {}

  void add_path(const std::string& path) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
      add_folder(path);
    } else if (is_wheel(path)) {
      wheels_.push_back({path, true});
    } else {
      named_.push_back(on_disk(path));
    }
  }

  program_facts gather(const std::vector<std::string>& paths) {
    if (named_.size() == paths.size()) return gather_program(named_, nullptr, wanted_, report_progress_);
    add_programs(programs_in_folders(in_folders_, named_), in_folders_);
    std::set<std::string> seen;
    for (const found_wheel& each : wheels_) {
      if (seen.insert(identity_of(each.path)).second) add_wheel(each);
    }
    if (!has_code_ && all_.unjudged.empty()) all_.unjudged.push_back(listed(paths) + holds_no_code);
    if (!has_code_ && all_.unjudged.size() == 1) throw error(all_.unjudged[0]);
    if (all_.module_count == 0 && all_.unjudged.empty()) all_.notes.push_back(lack_of_cuda_in(paths));
    if (all_.program_count < 2) {
      for (variable& each : all_.variables) each.program.clear();
      for (bank& each : all_.banks) each.program.clear();
      for (repeated_object& each : all_.repeated_objects) each.program.clear();
    }
    std::stable_sort(all_.variables.begin(), all_.variables.end(),
                     [](const variable& one, const variable& other) { return one.name < other.name; });
    return std::move(all_);
  }

 private:
  struct found_wheel {
    std::string path;
    bool named;  // and not found in a folder, where one with no code is just another file
  };

  void add_folder(const std::string& path) {
    report_progress_("looking through " + path);
    const folder_content content = read_folder(path);
    add_unjudged(content.unjudged);
    for (const std::string& each : content.wheels) wheels_.push_back({each, false});
    bool is_empty = content.wheels.empty() && content.unjudged.empty();
    for (const std::string& each : content.code) {
      if (is_nvidia_library(each)) continue;
      in_folders_.add(on_disk(each));
      is_empty = false;
    }
    if (is_empty) add_unjudged({path + holds_no_code});
  }

  void add_wheel(const found_wheel& wheel) {
    try {
      report_progress_("unpacking " + wheel.path);
      const unpacked_wheel unpacked(wheel.path,
                                    [](const auto& member) { return !is_nvidia_library(member); });
      add_unjudged(unpacked.unjudged());
      collection members;
      for (const file_location& each : unpacked.code()) members.add(each);
      if (wheel.named && members.empty() && unpacked.unjudged().empty())
        throw error(wheel.path + holds_no_code);
      add_programs(programs_in_wheel(members, wheel.path), members);
    } catch (const error& cause) {
      add_unjudged({cause.what()});
    }
  }

  void add_programs(const sorted_programs& sorted, const collection& libraries) {
    has_code_ |= !libraries.empty() || !sorted.programs.empty();
    for (const found_program& each : sorted.programs) {
      try {
        // The tests of a library are often many executables that add no device code to it.
        const std::vector<std::string> what_counts = program(each.files, &libraries).what_counts();
        if (what_counts.empty() || !gathered_.insert(what_counts).second) continue;
        add_facts(gather_program(each.files, &libraries, wanted_, report_progress_), each.name);
      } catch (const error& cause) {
        add_unjudged({cause.what()});
      }
    }
    add_unjudged(sorted.unjudged);
    add_gaps(sorted.gaps);
  }

  // A program's only note would be that it has no device code.
  void add_facts(program_facts facts, const std::string& program) {
    for (variable& each : facts.variables) all_.variables.emplace_back(std::move(each)).program = program;
    for (bank& each : facts.banks) each.program = program;
    for (repeated_object& each : facts.repeated_objects) each.program = program;
    append(all_.repeated_objects, facts.repeated_objects);
    append_new(all_.banks, facts.banks, [](const bank& each) { return std::pair(each.binary, each.source); });
    append_new(all_.written_by_hand, facts.written_by_hand, [](const std::string& name) { return name; });
    append_new(all_.managed, facts.managed, [](const std::string& name) { return name; });
    add_unjudged(facts.unjudged);
    add_gaps(facts.gaps);
    all_.program_count += facts.module_count != 0 ? 1 : 0;
    all_.file_count += facts.file_count;
    all_.module_count += facts.module_count;
    all_.variable_count += facts.variable_count;
  }

  void add_unjudged(const std::vector<std::string>& lines) {
    append_new(all_.unjudged, lines, [](const std::string& line) { return line; });
  }

  void add_gaps(const std::vector<gap>& more) {
    append_new(all_.gaps, more, [](const gap& each) { return each.note; });
  }

  variable_filter wanted_;
  const progress& report_progress_;
  std::vector<file_location> named_;
  collection in_folders_;
  std::vector<found_wheel> wheels_;
  bool has_code_ = false;
  std::set<std::vector<std::string>> gathered_;
  program_facts all_;
};

}  // namespace

program_facts gather(const std::vector<std::string>& paths, variable_filter wanted,
                     const progress& report_progress) {
  multi_program_gatherer gatherer(wanted, report_progress);
  for (const std::string& path : paths) gatherer.add_path(path);
  return gatherer.gather(paths);
}

}  // namespace cuconst::tool
