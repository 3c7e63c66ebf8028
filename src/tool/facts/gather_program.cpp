// Opens each file that has CUDA modules, sorts the registered copies by name, and has each name examined.
#include "tool/facts/gather.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "names/names.hpp"
#include "tool/device/device_names.hpp"
#include "tool/facts/binary.hpp"
#include "tool/facts/examine.hpp"
#include "tool/facts/shared_headers.hpp"
#include "tool/facts/unread_uploads.hpp"
#include "tool/facts/unregistered.hpp"
#include "tool/inputs/program.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

class gatherer {
 public:
  gatherer(const std::vector<file_location>& named, const collection* nearby, variable_filter wanted,
           const progress& report_progress)
      : program_(named, nearby),
        is_one_file_(named.size() == 1),
        wanted_(wanted),
        report_progress_(report_progress) {}

  program_facts gather() {
    if (is_one_file_ && program_.files().empty()) throw error(program_.unjudged()[0]);
    facts_.unjudged = program_.unjudged();
    facts_.gaps = program_.gaps();
    open_binaries();
    for (binary& each : binaries_) add_copies_and_banks(each);
    unregistered_copies unregistered(binaries_);
    for (auto& each : copies_) {
      tolerating_damage(true, [&] { unregistered.add_siblings(each.first, each.second); });
      add_variable(each.first, each.second);
    }
    add_function_statics(unregistered);
    tolerating_damage(true, [&] { facts_.repeated_objects = find_repeated_objects(linked_, at_start_); });
    add_managed_variables();
    for (binary& each : binaries_) append(facts_.gaps, each.host().debug_gaps());
    add_unjudged_libraries();
    add_unknown_code();
    if (facts_.module_count == 0 && facts_.unjudged.empty()) note_lack_of_cuda();
    return std::move(facts_);
  }

 private:
  void add_unjudged(const std::string& why, bool named) {
    std::vector<std::string>& all = named ? facts_.unjudged : unjudged_libraries_;
    if (std::find(all.begin(), all.end(), why) == all.end()) all.push_back(why);
  }

  // Someone else's library must not make every check of a program fail, if there is anything else to judge.
  void add_unjudged_libraries() {
    for (const std::string& why : unjudged_libraries_) {
      if (facts_.module_count == 0) {
        facts_.unjudged.push_back(why);
      } else {
        facts_.gaps.push_back({&gaps::unreadable_library, 1, "a needed library was not judged: " + why});
      }
    }
  }

  void add_unknown_code() {
    if (facts_.module_count != 0) return append(facts_.gaps, unknown_code_);
    for (const gap& each : unknown_code_) facts_.unjudged.push_back(each.note);
  }

  // One damaged file does not stop the verdict on the others.
  template <class Step>
  void tolerating_damage(bool named, Step step) {
    try {
      step();
    } catch (const error& cause) {
      if (named && is_one_file_) throw;
      add_unjudged(cause.what(), named);
    }
  }

  void open_binaries() {
    std::vector<const input_file*> objects;
    std::vector<std::string> object_paths;
    std::unordered_set<std::string_view> overriding;
    const auto matters = [](const input_file* each) {
      return each->has_modules() || each->has_shared_variables();
    };
    for (const program_file& file : program_.files()) {
      const input_file& input = *file.input;
      // Unlike a damaged library, one with HIP code is known to have variables that go unjudged.
      for (const std::string& why : input.unjudged()) add_unjudged(why, file.named || input.has_hip_code());
      if (input.contents().empty()) continue;
      if (!input.is_linked()) {
        objects.push_back(&input);
        object_paths.push_back(input.path());
      } else if (matters(&input)) {
        report_progress_("reading " + input.path());
        tolerating_damage(file.named, [&] {
          add_binary(load(input, overriding), input.path(), file.named);
          linked_.push_back(&binaries_.back());
          if (!file.at_start) return;
          at_start_ = linked_.size();
          for (const std::string_view name : input.inline_functions()) overriding.insert(name);
        });
      }
    }
    if (any(objects, matters)) {
      const std::string name = listed(object_paths, 2);
      report_progress_("reading " + name);
      tolerating_damage(true, [&] { add_binary(load(objects), name, true); });
    }
  }

  void add_binary(std::unique_ptr<loaded_code> code, const std::string& name, bool named) {
    const binary& added = binaries_.emplace_back(std::move(code), name, report_progress_);
    ++facts_.file_count;
    const std::vector<std::string> unjudged = added.unjudged();
    for (const std::string& why : unjudged) add_unjudged(why, named);
    if (unjudged.empty()) append(unknown_code_, added.unknown_code());
    for (const std::string& shared : added.shared_names()) shared_.insert(shared);
  }

  void add_copies_and_banks(binary& from) {
    for (const registered_module& module : from.modules()) {
      facts_.module_count +=
          module.variables.empty() && module.managed.empty() && module.kernels.empty() ? 0 : 1;
      around_.modules_with_kernels += module.kernels.empty() ? 0 : 1;
    }
    for (auto& [name, copy] : from.copies()) copies_[std::move(name)].push_back(copy);
    tolerating_damage(true, [&] {
      const std::vector<bank> banks = in_file(from.name(), [&] { return banks_of(from, wanted_); });
      facts_.banks.insert(facts_.banks.end(), banks.begin(), banks.end());
    });
  }

  void add_variable(const std::string& name, const std::vector<registered_copy>& copies) {
    if (!any(copies, [](const registered_copy& each) { return each.has_storage(); })) return;
    ++facts_.variable_count;
    around_.is_named_to_repair = shared_.count("*") != 0 || shared_.count(names::without_spaces(name)) != 0;
    tolerating_damage(true, [&] {
      examination result = examine(name, copies, around_, wanted_);
      if (result.written_by_hand) facts_.written_by_hand.push_back(name);
      if (!result.facts) return;
      result.facts->is_named_in_string = is_named_in_string(*result.facts);
      facts_.variables.push_back(std::move(*result.facts));
    });
  }

  // Only a name with its namespaces tells, because the macro and the registration have the bare one too.
  bool is_named_in_string(const variable& of) const {
    const auto lacks_write = [](const copy& each) { return each.is_shared() && !each.by_macro.is_written; };
    return any(of.copies, lacks_write) && of.name.find("::") != std::string::npos &&
           any(program_.files(),
               [&](const program_file& file) { return file.input->has_string_ending_in(of.name); });
  }

  // These come last, when many of the modules have been unpacked anyway.
  void add_function_statics(unregistered_copies& unregistered) {
    for (const auto& [name, copies] : unregistered.function_statics()) add_variable(name, copies);
    const std::size_t left_out = unregistered.modules_left_out();
    if (left_out == 0) return;
    facts_.gaps.push_back({&gaps::function_statics, left_out,
                           "any static variables inside the device functions of " +
                               counted(left_out, "module") +
                               ", and any inline variables that clang built, were not judged, because that "
                               "would unpack too much; name a few objects at a time to judge them"});
  }

  // Host code uses a managed variable through a pointer, which is not followed. But one copy cannot be split.
  void add_managed_variables() {
    using placeholders = std::set<std::pair<const binary*, std::uint64_t>>;
    std::map<std::string, std::map<std::uint64_t, placeholders>> by_name_and_size;
    for (const binary& owner : binaries_) {
      for (const registered_module& module : owner.modules()) {
        for (const registered_variable& each : module.managed)
          by_name_and_size[names::printed(each.name)][each.size].emplace(&owner, each.placeholder);
      }
    }
    for (const auto& [name, by_size] : by_name_and_size) {
      const auto has_several = [](const auto& each) { return each.second.size() > 1; };
      if (std::none_of(by_size.begin(), by_size.end(), has_several)) continue;
      facts_.managed.push_back(name);
      ++facts_.variable_count;
    }
  }

  // A placeholder with external linkage can be written by any file, so all of them must be at hand.
  bool is_reachable_from_elsewhere(const registered_copy& copy) {
    if (copy.variable->placeholder == 0) return false;
    const std::string_view name = copy.binary->host().exported_name(copy.variable->placeholder);
    // Under -rdc, nvcc gives even an anonymous namespace's placeholders external linkage.
    if (name.empty() || is_rdc_static(copy.variable->name)) return false;
    const bool has_whole_program = copy.binary->host().is_linked() && program_.files()[0].at_start &&
                                   program_.gaps().empty() && program_.unjudged().empty();
    if (!has_whole_program) return true;
    if (dynamic_names_.empty()) {
      for (const program_file& file : program_.files()) {
        for (const std::string_view symbol : file.input->dynamic_symbols()) ++dynamic_names_[symbol];
      }
    }
    return dynamic_names_[name] > 1;
  }

  void note_lack_of_cuda() {
    std::vector<std::string> named;
    for (const program_file& file : program_.files()) {
      if (file.named) named.push_back(file.input->path());
    }
    facts_.notes.push_back(lack_of_cuda_in(named));
  }

  program program_;
  bool is_one_file_;
  variable_filter wanted_;
  const progress& report_progress_;
  program_facts facts_;
  std::vector<std::string> unjudged_libraries_;
  std::vector<gap> unknown_code_;
  std::deque<binary> binaries_;
  std::vector<binary*> linked_;  // those of them that are not loose objects
  std::size_t at_start_ = 0;     // how many of these come with the executable
  unwrapped_files unwrapped_{program_, binaries_};
  unread_uploads uploads_;
  shared_headers headers_;
  surroundings around_{[this](const registered_copy& copy) { return is_reachable_from_elsewhere(copy); },
                       unwrapped_, uploads_, headers_};
  std::map<std::string, std::vector<registered_copy>> copies_;
  std::unordered_set<std::string> shared_;
  std::unordered_map<std::string_view, int> dynamic_names_;
};

}  // namespace

program_facts gather_program(const std::vector<file_location>& named, const collection* nearby,
                             variable_filter wanted, const progress& report_progress) {
  return gatherer(named, nearby, wanted, report_progress).gather();
}

std::string lack_of_cuda_in(const std::vector<std::string>& names) {
  return "there is no CUDA device code in " + listed(names) +
         " that the CUDA runtime registers, so there is nothing to check";
}

}  // namespace cuconst::tool
