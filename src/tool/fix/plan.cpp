// GCC records no checksum of a source. So a file counts as changed since the build if it is newer than the
// binary, as it would for make, or if the recorded line does not declare the variable. Our own edit makes it
// newer too, which is why a macro that is already there is looked for first.
#include "tool/fix/plan.hpp"

#include <map>
#include <optional>

#include "tool/fix/insertions.hpp"
#include "tool/fix/linkage.hpp"
#include "tool/fix/other_files.hpp"
#include "tool/source/source_file.hpp"
#include "tool/source/unit.hpp"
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
  bool gets_guard = false;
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

  const declarator& declared() const { return found.lines[0].declared; }
};

// Why these variables of one header cannot become static unless more is changed. Empty if they can.
std::string obstacle_in_statements(const std::vector<const placement*>& all) {
  std::map<const statement*, std::set<std::size_t>> changed;  // the declarators, by their ends
  std::vector<declarator> touched;
  for (const placement* each : all) {
    touched.push_back(each->declared());
    if (each->definition) touched.push_back(*each->definition);
  }
  for (const declarator& each : touched) changed[each.whole].insert(each.end);
  for (const declarator& each : touched) {
    if (changed[each.whole].size() != each.in_statement)
      return "the statement that declares '" + each.name().text + "' also declares one that is to stay";
  }
  return "";
}

class planner {
 public:
  planner(source_locator& sources, const std::vector<std::string>& inputs)
      : sources_(sources), inputs_(inputs) {}

  plan make(choice chosen) {
    result_.left = std::move(chosen.left);
    result_.notes = std::move(chosen.notes);
    for (const request& each : chosen.requests) place_or_leave(each);
    drop_those_declared_elsewhere();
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
    if (!braces.empty() && wanted.linkage == static_for::extern_without_rdc)
      throw cannot_make_static("its file is included inside a namespace or other braces, at " + braces);
    if (wanted.needs_macro && !braces.empty()) {
      throw cannot_edit("its file is included inside a namespace or other braces, at " + braces,
                        "include <cuconst/declare.hpp> before those braces open, and add CUCONST_SHARE(" +
                            built.argument + "); after the declaration");
    }
    if (wanted.linkage != static_for::nothing) place_static(made);
    for (share_line& each : made.found.lines)
      each.is_extern = wanted.device_linked && !each.is_static && may_be_extern(header.source, each.declared);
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
    const declarator& declared = made.declared();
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

  // Leaves each variable that is to become static, if `obstacle_to` gives a reason. Returns whether there
  // were any.
  template <class Obstacle>
  bool drop_statics(Obstacle obstacle_to) {
    const std::size_t before = placements_.size();
    erase_if(placements_, [&](const placement& each) {
      const std::string obstacle = each.changes.empty() ? "" : obstacle_to(each);
      if (obstacle.empty()) return false;
      const cannot_edit cause = cannot_make_static(obstacle);
      leave(each.wanted, left_to_user(each.wanted, cause.what(), cause.first_step));
      return true;
    });
    return placements_.size() != before;
  }

  void drop_those_declared_elsewhere() {
    std::set<std::string> names;
    for (const placement& each : placements_) {
      if (!each.changes.empty()) names.insert(each.declared().name().text);
    }
    const other_declarations others(sources_, names);
    drop_statics([&](const placement& each) {
      return others.obstacle_to(each.declared(), each.header->path,
                                each.owner != nullptr ? each.owner->path : "");
    });
  }

  bool drop_blocked_statics() {
    std::map<const open_file*, std::vector<const placement*>> by_header;
    for (const placement& each : placements_) {
      if (!each.changes.empty()) by_header[each.header].push_back(&each);
    }
    std::map<fs::path, std::string> obstacles;
    std::set<fs::path> guarded;
    for (const auto& [header, all] : by_header) {
      std::string obstacle = obstacle_in_statements(all);
      if (obstacle.empty() && lacks_guard(*all[0])) {
        obstacle = obstacle_to_guard(header->path, header->source, sources_);
        guarded.insert(header->path);
      }
      if (!obstacle.empty()) obstacles[header->path] = obstacle;
    }
    for (const auto& [path, owner] : owner_edits())
      obstacles.merge(obstacles_to_includes(owner, guarded, sources_));
    return drop_statics([&](const placement& each) { return obstacles[each.header->path]; });
  }

  // A file that is not CUDA may repeat an extern, but not a static.
  static bool lacks_guard(const placement& made) {
    return made.wanted.linkage == static_for::extern_without_rdc &&
           !is_read_once(made.header->source, made.declared().name());
  }

  // Each header is included in place of the first of its definitions.
  std::map<fs::path, owner_edit> owner_edits() const {
    std::map<fs::path, owner_edit> owners;
    std::map<std::pair<fs::path, fs::path>, const placement*> earliest;  // by owner and header
    for (const placement& each : placements_) {
      if (!each.definition) continue;
      owners[each.owner->path].removed.insert(each.definition->name().text);
      const placement*& first = earliest[{each.owner->path, each.header->path}];
      if (first == nullptr || each.removal.offset < first->removal.offset) first = &each;
    }
    for (const auto& [paths, first] : earliest) {
      owner_edit& owner = owners[paths.first];
      owner.file = paths.first;
      owner.source = &first->owner->source;
      owner.includes.emplace(place_for_include(*owner.source, *first->definition), paths.second);
    }
    return owners;
  }

  void meet(const placement& made) {
    const request& wanted = made.wanted;
    if (wanted.needs_macro) append(made.header->lines, made.found.lines);
    append(made.header->changes, made.changes);
    if (!made.header->gets_guard && !made.changes.empty()) made.header->gets_guard = lacks_guard(made);
    if (made.owner != nullptr) made.owner->changes.push_back(made.removal);
    // The programs of one folder may all ask for one declaration.
    const auto [earlier, is_new] =
        met_.try_emplace({&made.declared().name(), wanted.variable}, result_.met.size());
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
    for (const auto& [path, owner] : owner_edits()) {
      for (const auto& [offset, header] : owner.includes) {
        const std::string line =
            "#include \"" + header.lexically_relative(path.parent_path()).native() + "\"";
        files_.at(path).changes.push_back({offset, line + line_end_near(owner.source->text(), offset)});
      }
    }
  }

  void add_edit(open_file& file) {
    std::vector<change> changes;
    if (file.gets_guard) changes.push_back(pragma_once_for(file.source));
    if (!file.lines.empty())
      append(changes, insertions_for(file.source, file.lines, sources_.inclusion_of(file.path)));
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
