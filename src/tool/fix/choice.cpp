// The macro joins the copies of one declaration, so a variable is taken one declaration at a time. A namesake
// that is declared elsewhere then neither gets the macro nor stands in the way of it.
#include "tool/fix/choice.hpp"

#include "names/grouping.hpp"
#include "tool/rules/advice.hpp"
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::fix {
namespace {

bool is_written_by_host(const copy* each) { return any(each->writers, is_host); }
bool is_written_by_kernel(const copy* each) { return any(each->writers, is_certain_kernel); }
bool is_shared(const copy* each) { return each->is_shared(); }

// What `check` would advise if it took just these copies for one variable.
finding advice_for(const variable& of, const copy_list& copies) {
  finding advice = finding_about(of.name, *copies[0], severity::error);
  advice.message = "one line cannot share '" + of.name + "'";
  for (const copy* each : copies) {
    append_if(advice.writers, each->writers, [](const party& who) { return is_host(who) || who.certain; });
    append_if(advice.readers, each->readers, is_certain);
  }
  advise(advice, of, copies);
  return advice;
}

// Whether the library would take two declarations for one, or fail because it cannot tell. The types are not
// known here, and so may be equal.
bool would_be_confused(const std::string& name, const copy& one, const copy& other) {
  names::grouping groups;
  const auto group_of = [&](const copy& each) {
    names::origin made;
    made.name = name;
    made.file = shown_declaration(each).file;
    made.line = shown_declaration(each).line;
    made.size = each.size;
    made.has_storage = made.may_repeat = true;
    return groups.add(made).group;
  };
  return group_of(one) == group_of(other);
}

// A declaration for which one line is the cure.
struct candidate {
  const variable* of;
  copy_list copies;
  request wanted;
};

class chooser {
 public:
  chooser(const program_facts& facts, const std::vector<finding>& findings, const name_patterns& named)
      : facts_(facts), findings_(findings), named_(named) {}

  choice choose() {
    for (const variable& each : facts_.variables) {
      const std::vector<copy_list> groups = by_declaration(each, &copy::has_storage);
      for (const copy_list& group : groups) consider(each, group, groups);
    }
    for (const candidate& each : candidates_) decide(each);
    for (const auto& [wanted, cure] : undeclared_) leave_undeclared(wanted, cure);
    note_written_by_hand();
    for (const finding& each : findings_) {
      // The build that is advised for the macro has the flag that cures this too.
      if (each.rule == "unbacked" && is_requested(each.variable)) continue;
      if (settled_.count(&each) == 0) result_.left.push_back(each);
    }
    return std::move(result_);
  }

 private:
  std::vector<const finding*> splits_of(const variable& of, const copy& declared) const {
    std::vector<const finding*> found;
    for (const finding& each : findings_) {
      if (each.rule == "split" && each.variable == of.name && each.declaration == shown_declaration(declared))
        found.push_back(&each);
    }
    return found;
  }

  // The group, and the copies that surely belong with it. With --share, also those that may.
  static copy_list relatives_of(const variable& of, const copy_list& group, bool is_named) {
    copy_list relatives = group;
    for (const copy& each : of.copies) {
      if (!each.has_storage() || shown_declaration(each) == shown_declaration(*group[0])) continue;
      const kinship kin = kinship_of(*group[0], each);
      if (kin == kinship::one_variable || (is_named && kin == kinship::unknown)) relatives.push_back(&each);
    }
    return relatives;
  }

  void consider(const variable& of, const copy_list& group, const std::vector<copy_list>& groups) {
    const std::vector<const finding*> splits = splits_of(of, *group[0]);
    const bool is_named = named_.matches(of.name);
    if (splits.empty() && !is_named) return;
    const copy_list relatives = relatives_of(of, group, is_named);
    request wanted = request_for(of, group, splits, is_named);
    const auto needs_more = [&](const finding* each) { return !each->one_line_cures && groups.size() == 1; };
    const finding advice = advice_for(of, relatives);
    const bool by_kernel = any(relatives, is_written_by_kernel);

    if (!any(relatives, [](const copy* each) { return !is_shared(each); })) {
      if (splits.empty()) result_.notes.push_back("the program already shares '" + of.name + "'");
    } else if (relatives.size() == 1 && groups.size() > 1 && is_named) {
      if (splits.empty()) explain_lone_namesake(of, group, groups);
    } else if (!advice.one_line_cures || any(splits, needs_more)) {
      if (splits.empty()) result_.left.push_back(advice);
    } else if (by_kernel && wanted.severity == severity::warning) {
      return;  // each file may keep its own on purpose, so the warning is left to the user
    } else if (wanted.declaration.file.empty()) {
      settled_.insert(splits.begin(), splits.end());
      undeclared_.emplace_back(std::move(wanted), splits.empty() ? advice.fix : splits[0]->fix);
    } else if (is_named || by_kernel || any(relatives, is_written_by_host)) {
      settled_.insert(splits.begin(), splits.end());
      candidates_.push_back({&of, group, std::move(wanted)});
    } else if (splits[0]->one_line_cures) {
      leave(wanted, splits, "the copy that is written may be an unrelated variable of the same name",
            "if they are one, run cuconst fix again with --share " + shell_word(of.name));
    }
  }

  static request request_for(const variable& of, const copy_list& group,
                             const std::vector<const finding*>& splits, bool is_named) {
    request wanted;
    wanted.variable = of.name;
    wanted.declaration = group[0]->declaration;
    for (const copy* each : group) {
      wanted.binaries.insert(each->binary);
      wanted.sources.insert(each->source);
      wanted.device_linked |= each->is_device_linked();
    }
    if (wanted.device_linked && group.size() == 1) wanted.extern_declaration = group[0]->extern_declaration;
    const bool has_error = any(splits, [](const finding* each) { return each->severity == severity::error; });
    wanted.severity = is_named || has_error ? severity::error : severity::warning;
    return wanted;
  }

  // --share names a variable that one file declares for itself. If a header has that name too, the header's
  // was meant. If not, the first of the files speaks for them all.
  void explain_lone_namesake(const variable& of, const copy_list& group,
                             const std::vector<copy_list>& groups) {
    const auto is_reported = [&](const copy_list& each) {
      return each.size() > 1 || !splits_of(of, *each[0]).empty();
    };
    if (any(groups, is_reported) || &group != &groups[0]) return;
    copy_list all;
    for (const copy_list& each : groups) all.push_back(each[0]);
    result_.left.push_back(advice_for(of, all));
  }

  void leave(const request& wanted, const std::vector<const finding*>& splits, const std::string& reason,
             const std::string& by_hand) {
    settled_.insert(splits.begin(), splits.end());
    result_.left.push_back(left_to_user(wanted, reason, by_hand));
  }

  void decide(const candidate& each) {
    const std::string& name = each.of->name;
    if (any(each.copies, [&](const copy* other) { return other->size != each.copies[0]->size; })) {
      leave(each.wanted, {}, "its copies differ in size",
            "build every file from the same header with the same macros, and run cuconst fix again");
    } else if (const copy* namesake = namesake_in_the_way(each)) {
      leave(each.wanted, {},
            "the library could not tell it from the variable of that name in " +
                shown_path(shown_declaration(*namesake).file),
            "give the two different names or namespaces, rebuild, and run cuconst fix again");
    } else if (each.copies[0]->constant && bytes_in_one_bank(each) > bank_capacity) {
      leave(each.wanted, {}, "shared copies would overflow the 64 KB of constant memory",
            std::string(rdc_cure));
    } else if (!named_.matches(name) && is_written_by_hand_elsewhere(name)) {
      leave(each.wanted, {}, "in another of these programs several files each write their own copy",
            "if those are meant to be equal, run cuconst fix again with --share " + shell_word(name));
    } else {
      add_request(each.wanted);
    }
  }

  // In a program of the folder that has no fault, and that the edit could break.
  bool is_written_by_hand_elsewhere(const std::string& name) const {
    const auto has_several_uploads = [&](const variable& of) {
      return of.name == name &&
             count_if(of.copies, [](const copy& each) { return is_written_by_host(&each); }) > 1;
    };
    return any(facts_.written_by_hand, [&](const std::string& each) { return each == name; }) &&
           !any(facts_.variables, has_several_uploads);
  }

  bool is_requested(const std::string& name) const {
    return any(result_.requests, [&](const request& each) { return each.variable == name; });
  }

  // `check` reports no variable whose copies are all written, so only the user can choose one.
  void note_written_by_hand() {
    for (const std::string& name : facts_.written_by_hand) {
      if (named_.matches(name)) continue;
      result_.notes.push_back("several files each write their own copy of '" + name + "'; " +
                              (is_requested(name)
                                   ? "once it is shared each write reaches them all, so if they are meant to "
                                     "differ, drop the macro and write the other copies too"
                                   : "if those are meant to be equal, add --share " + shell_word(name)));
    }
  }

  // Copies that were built without -g may yet come from a declaration that is being shared.
  void leave_undeclared(const request& wanted, const std::string& cure) {
    if (is_requested(wanted.variable)) {
      result_.notes.push_back(
          "some copies of '" + wanted.variable + "' in " + *wanted.binaries.begin() +
          " have no debug information; the edit covers them if they have that declaration");
    } else {
      leave(wanted, {}, "the program has no debug information that says where it is declared",
            "rebuild with -g, or in CMake as Debug or RelWithDebInfo, and run cuconst fix again; or " + cure);
    }
  }

  // The programs of one folder may all ask for one declaration.
  void add_request(const request& wanted) {
    for (request& earlier : result_.requests) {
      if (earlier.variable != wanted.variable || !(earlier.declaration == wanted.declaration)) continue;
      earlier.binaries.insert(wanted.binaries.begin(), wanted.binaries.end());
      earlier.sources.insert(wanted.sources.begin(), wanted.sources.end());
      earlier.device_linked |= wanted.device_linked;
      return;
    }
    result_.requests.push_back(wanted);
  }

  // Another declaration of that name that is shared, or is about to be, and is not meant to be the same.
  const copy* namesake_in_the_way(const candidate& wanted) const {
    const copy& own = *wanted.copies[0];
    for (const copy& other : wanted.of->copies) {
      const bool is_chosen =
          any(candidates_, [&](const candidate& each) { return each.copies[0] == &other; });
      if (&other == &own || !other.has_storage() || !(is_chosen || is_shared(&other))) continue;
      const bool is_meant = named_.matches(wanted.of->name) && kinship_of(own, other) != kinship::unrelated;
      if (!is_meant && would_be_confused(wanted.of->name, own, other)) return &other;
    }
    return nullptr;
  }

  // The macro makes an instance of a template in every file, and under -rdc keeps every file's copy in the
  // one bank, though the device linker dropped the unused ones before.
  std::uint64_t bytes_in_one_bank(const candidate& wanted) const {
    const copy& own = *wanted.copies[0];
    std::uint64_t total = 0;
    for (const candidate& other : candidates_) {
      if (!other.copies[0]->constant) continue;
      for (const copy* each : other.copies) {
        const bool is_beside = each == other.copies[0] && each->declaration.file == own.declaration.file;
        if (each->binary == own.binary && (own.is_device_linked() ? each->is_device_linked() : is_beside))
          total += each->size;
      }
    }
    return total;
  }

  const program_facts& facts_;
  const std::vector<finding>& findings_;
  const name_patterns& named_;
  std::vector<candidate> candidates_;
  std::vector<std::pair<request, std::string>> undeclared_;  // each with the cure that `check` gives
  std::set<const finding*> settled_;  // those that became a request, or were left with a reason
  choice result_;
};

}  // namespace

choice choose(const program_facts& facts, const std::vector<finding>& findings, const name_patterns& named) {
  return chooser(facts, findings, named).choose();
}

finding left_to_user(const request& wanted, const std::string& reason, const std::string& by_hand) {
  finding result;
  result.severity = wanted.severity;
  result.variable = wanted.variable;
  result.declaration = wanted.declaration;
  result.binary = *wanted.binaries.begin();
  result.message = "'" + wanted.variable + "' is not shared, because " + reason;
  result.fix = by_hand.empty() ? macro_cure(wanted.variable) : by_hand;
  return result;
}

}  // namespace cuconst::tool::fix
