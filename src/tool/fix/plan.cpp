// GCC records no checksum of a source. So a file counts as changed since the build if it is newer than the
// binary, as it would for make, or if the recorded line does not declare the variable. Our own edit makes it
// newer too, which is why a macro that is already there is looked for first.
#include "tool/fix/plan.hpp"

#include <map>
#include <optional>

#include "tool/fix/insertions.hpp"
#include "tool/fix/linkage.hpp"
#include "tool/source/source_file.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::fix {
namespace {

namespace fs = std::filesystem;

struct open_file {
  explicit open_file(const fs::path& file)
      : path(file), time(fs::last_write_time(file)), source(read_source(file)) {}

  fs::path path;
  fs::file_time_type time;
  indexed_file source;
  std::vector<share_line> lines;
  std::vector<change> changes;
};

// A request, and all that meeting it takes.
struct placement {
  request wanted;
  open_file* header;
  found_declarations found = {};
  std::vector<change> changes = {};  // of the header, if it becomes static
  open_file* owner = nullptr;        // that has the definition which goes
  std::optional<declarator> definition = {};
  change removal = {};
};

// The names of the definitions that go, by their file.
using removed_names = std::map<const open_file*, std::set<std::string>>;

// What a file gets by including a header, as far as quoted paths lead to neighbours.
struct included_names {
  void add(const fs::path& header) {
    if (!files.insert(header).second) return;
    const indexed_file file(text_or_nothing(header));
    defined.merge(file.defined_names());
    macros.merge(file.macro_names());
    for (const token& each : file.tokens()) {
      if (each.included_path().empty() || each.words[0][0] != '"' || file.is_dead(each.branch)) continue;
      std::error_code missing;
      const fs::path neighbour = fs::canonical(header.parent_path() / each.included_path(), missing);
      if (fs::is_regular_file(neighbour, missing)) add(neighbour);
    }
  }

  std::set<fs::path> files;
  std::set<std::string> defined;
  std::set<std::string> macros;
};

// Why one of these files would not compile or link if it included the header. Empty if none is known.
std::string obstacle_to_include(const open_file& header, const std::set<const open_file*>& owners,
                                const removed_names& removed) {
  included_names included;
  if (!owners.empty()) included.add(header.path);
  for (const open_file* owner : owners) {
    const auto since = [&](const std::string& cause) {
      return shown_path(owner->path) + " cannot include the header, since " + cause;
    };
    for (const std::string& name : owner->source.defined_names()) {
      const bool is_in_both = included.defined.count(name) != 0 || included.macros.count(name) != 0;
      if (is_in_both && removed.at(owner).count(name) == 0) return since("both define '" + name + "'");
    }
    if (const token* name = header.source.first_external_definition())
      return since("that defines '" + name->text + "', which only one file may");
  }
  return "";
}

// Why these variables of one header cannot become static unless more is changed. Empty if they can.
std::string obstacle_to_static(const std::vector<const placement*>& all, const removed_names& removed) {
  std::map<const statement*, std::set<std::size_t>> changed;  // the declarators, by their ends
  std::set<const open_file*> owners;
  std::vector<declarator> touched;
  for (const placement* each : all) {
    touched.push_back(each->found.lines[0].declared);
    if (!each->definition) continue;
    touched.push_back(*each->definition);
    owners.insert(each->owner);
  }
  for (const declarator& each : touched) changed[each.whole].insert(each.end);
  for (const declarator& each : touched) {
    if (changed[each.whole].size() != each.in_statement)
      return "the statement that declares '" + each.name().text + "' also declares one that is to stay";
  }
  return obstacle_to_include(*all[0]->header, owners, removed);
}

class planner {
 public:
  planner(source_locator& sources, const std::vector<std::string>& inputs)
      : sources_(sources), inputs_(inputs) {}

  plan make(choice chosen) {
    result_.left = std::move(chosen.left);
    result_.notes = std::move(chosen.notes);
    for (const request& each : chosen.requests) place_or_leave(each);
    // A definition that stays may be in the way of another header.
    while (drop_blocked_statics()) {
    }
    // A sibling goes only where the fault is cured.
    std::set<fs::path> mended;
    for (const request& each : result_.awaiting_rebuild) mended.insert(each.declaration.file);
    for (const placement& each : placements_) {
      if (!each.wanted.is_sibling) mended.insert(each.header->path);
    }
    erase_if(placements_, [&](const placement& each) { return mended.count(each.header->path) == 0; });
    for (const placement& each : placements_) meet(each);
    include_headers_in_owners();
    for (auto& [path, file] : files_) add_edit(file);
    return std::move(result_);
  }

 private:
  void leave(const request& wanted, const finding& why) {
    if (wanted.is_sibling) {
      result_.notes.push_back(why.message + "; " + why.fix);
    } else {
      result_.left.push_back(why);
    }
  }

  void place_or_leave(const request& wanted) {
    if (!wanted.extern_declaration.file.empty()) {
      request in_header = wanted;
      in_header.declaration = wanted.extern_declaration;
      try {
        return place(in_header);
      } catch (const cannot_edit&) {
        // After the definition the macro does as much, wherever the library takes the calls at the link.
      }
    }
    try {
      place(wanted);
    } catch (const cannot_edit& cause) {
      leave(wanted, left_to_user(wanted, cause.what(), cause.first_step));
    }
  }

  open_file& open(const std::string& recorded, const request& wanted) {
    const fs::path path = sources_.editable_source(recorded, *wanted.binaries.begin(), wanted.sources);
    return files_.try_emplace(path, path).first->second;
  }

  void require_unchanged(const open_file& file, const request& wanted) const {
    if (file.time > build_time(wanted))
      throw cannot_edit("its file has changed since the build", "rebuild, and run cuconst fix again");
    require_writable(file.path);
  }

  void place(request wanted) {
    open_file& header = open(wanted.declaration.file, wanted);
    wanted.declaration.file = header.path;
    if (is_done_in_source(wanted, header)) return;
    require_unchanged(header, wanted);
    placement made{wanted, &header,
                   find_declarations(header.source, wanted.variable, wanted.declaration.line)};
    const share_line& built = made.found.lines[0];
    if (wanted.may_have_default &&
        (built.declared.start_of_value() != nullptr || built.declared.has_value_in_round_brackets()))
      return leave(wanted, question_for_user(wanted, keeps_default));
    const std::string& braces = sources_.inclusion_of(header.path).in_braces_at;
    if (wanted.needs_macro && !braces.empty()) {
      throw cannot_edit("its file is included inside a namespace or other braces, at " + braces,
                        "include <cuconst/declare.hpp> before those braces open, and add CUCONST_SHARE(" +
                            built.argument + "); after the declaration");
    }
    if (wanted.linkage != static_for::nothing) place_static(made);
    placements_.push_back(std::move(made));
  }

  bool is_done_in_source(request wanted, const open_file& header) {
    if (wanted.needs_macro) {
      const std::optional<int> line =
          line_of_sharing(header.source, wanted.variable, wanted.declaration.line);
      if (!line) return false;
      if (header.time < build_time(wanted)) {
        throw cannot_edit(
            "the program lacks the macro of line " + std::to_string(*line) + ", though it is newer",
            "see that no #if hides the line, and rebuild every file that includes it");
      }
      wanted.declaration.line = *line;
    } else {
      const auto is_static = [](const declarator& each) { return each.always_has("static"); };
      if (!any(declarators_of(header.source, wanted.variable), is_static)) return false;
    }
    result_.awaiting_rebuild.push_back(std::move(wanted));
    return true;
  }

  void place_static(placement& made) {
    const request& wanted = made.wanted;
    for (share_line& each : made.found.lines) {
      if (!each.is_static) made.changes.push_back(make_static(made.header->source, each.declared));
      each.is_static = true;
    }
    if (wanted.linkage != static_for::extern_without_rdc) return;
    const declarator& declared = made.found.lines[0].declared;
    require_plain_extern(declared);
    if (wanted.definition.file.empty()) return;
    made.owner = &open(wanted.definition.file, wanted);
    require_unchanged(*made.owner, wanted);
    if (sources_.inclusion_of(made.header->path).files.count(made.owner->path) != 0)
      throw cannot_make_static("an #if hides the extern declaration from the file that defines it");
    made.definition = declarator_at(made.owner->source, wanted.variable, wanted.definition.line);
    made.removal = remove_definition(made.owner->source, *made.definition);
    append(made.changes, take_over_value(declared, made.owner->source, *made.definition));
  }

  // Returns whether there were any.
  bool drop_blocked_statics() {
    removed_names removed;
    std::map<const open_file*, std::vector<const placement*>> by_header;
    for (const placement& each : placements_) {
      if (!each.changes.empty()) by_header[each.header].push_back(&each);
      if (each.definition) removed[each.owner].insert(each.definition->name().text);
    }
    std::map<const open_file*, std::string> obstacles;
    for (const auto& [header, all] : by_header) obstacles[header] = obstacle_to_static(all, removed);
    const std::size_t before = placements_.size();
    erase_if(placements_, [&](const placement& each) {
      if (each.changes.empty() || obstacles[each.header].empty()) return false;
      const cannot_edit cause = cannot_make_static(obstacles[each.header]);
      leave(each.wanted, left_to_user(each.wanted, cause.what(), cause.first_step));
      return true;
    });
    return placements_.size() != before;
  }

  void meet(const placement& made) {
    const request& wanted = made.wanted;
    if (wanted.needs_macro) append(made.header->lines, made.found.lines);
    append(made.header->changes, made.changes);
    if (made.owner != nullptr) made.owner->changes.push_back(made.removal);
    // The programs of one folder may all ask for one declaration.
    const auto [earlier, is_new] =
        met_.try_emplace({&made.found.lines[0].declared.name(), wanted.variable}, result_.met.size());
    if (!is_new) {
      result_.met[earlier->second].sources.insert(wanted.sources.begin(), wanted.sources.end());
      result_.met[earlier->second].device_linked |= wanted.device_linked;
      return;
    }
    for (const int line : made.found.unsure_lines) {
      result_.notes.push_back(shown_path(made.header->path) + ":" + std::to_string(line) + " declares '" +
                              wanted.variable +
                              "' for another configuration; build that one, and run cuconst fix on it too");
    }
    result_.met.push_back(wanted);
  }

  void include_headers_in_owners() {
    std::map<std::pair<fs::path, fs::path>, const placement*> earliest;  // by owner and header
    for (const placement& each : placements_) {
      if (each.owner == nullptr) continue;
      const placement*& first = earliest[{each.owner->path, each.header->path}];
      if (first == nullptr || each.removal.offset < first->removal.offset) first = &each;
    }
    for (const auto& [paths, first] : earliest) {
      const std::string path = paths.second.lexically_relative(paths.first.parent_path());
      first->owner->changes.push_back(include_in_place_of(first->owner->source, *first->definition, path));
    }
  }

  void add_edit(open_file& file) {
    std::vector<change> changes;
    if (!file.lines.empty())
      changes = insertions_for(file.source, file.lines, sources_.inclusion_of(file.path));
    append(changes, file.changes);
    put_in_order(changes);
    if (!changes.empty()) result_.edits.push_back({file.path, file.source.text(), std::move(changes)});
  }

  // That of the newest binary that has a copy. `libx.a(y.o)` has the time of its archive or wheel.
  fs::file_time_type build_time(const request& wanted) const {
    const auto newest = [](const auto& paths) {
      fs::file_time_type time = fs::file_time_type::min();  // which is also what a missing file gives
      std::error_code missing;
      for (const std::string& each : paths) {
        time = std::max({time, fs::last_write_time(each, missing),
                         fs::last_write_time(each.substr(0, each.find('(')), missing)});
      }
      return time;
    };
    const fs::file_time_type own = newest(wanted.binaries);
    return own != fs::file_time_type::min() ? own : newest(inputs_);
  }

  source_locator& sources_;
  const std::vector<std::string>& inputs_;
  std::map<fs::path, open_file> files_;
  std::vector<placement> placements_;
  std::map<std::pair<const token*, std::string>, std::size_t> met_;  // positions in the plan's list
  plan result_;
};

// Returns the files that keep their edit, because they could not be written again.
std::vector<std::string> put_back(const std::vector<file_edit>& edits,
                                  const std::vector<fs::file_time_type>& times) {
  std::vector<std::string> stuck;
  for (std::size_t at = 0; at < times.size(); ++at) {
    try {
      replace_source(edits[at].file, edits[at].text);
      std::error_code only_costs_a_rebuild;
      fs::last_write_time(edits[at].file, times[at], only_costs_a_rebuild);
    } catch (const cannot_edit&) {
      stuck.push_back(shown_path(edits[at].file));
    }
  }
  return stuck;
}

}  // namespace

plan make_plan(choice chosen, source_locator& sources, const std::vector<std::string>& inputs) {
  return planner(sources, inputs).make(std::move(chosen));
}

void apply(plan& edits) {
  std::vector<fs::file_time_type> times;  // that the files had which are written
  try {
    for (const file_edit& each : edits.edits) {
      if (read_source(each.file) != each.text) {
        throw cannot_edit("its file changed while cuconst was at work", "rebuild, and run cuconst fix again");
      }
      const fs::file_time_type time = fs::last_write_time(each.file);
      replace_source(each.file, with_changes(each.text, each.changes));
      times.push_back(time);
    }
  } catch (const cannot_edit& cause) {
    const fs::path failed = edits.edits[times.size()].file;
    const std::vector<std::string> stuck = put_back(edits.edits, times);
    if (!stuck.empty()) edits.notes.push_back("the edit of " + listed(stuck) + " could not be taken back");
    for (request& wanted : edits.met) {
      wanted.severity = severity::error;
      edits.left.push_back(
          wanted.declaration.file == failed
              ? left_to_user(wanted, cause.what(), cause.first_step)
              : left_to_user(wanted, "the edit of " + shown_path(failed) + " failed: " + cause.what(),
                             "see to that, and run cuconst fix again"));
    }
    edits.edits.clear();
    edits.met.clear();
  }
}

}  // namespace cuconst::tool::fix
