// The macro joins the copies of one declaration, so a variable is taken one declaration at a time. A namesake
// that is declared elsewhere then neither gets the macro nor stands in the way of it. But an edit reaches
// every program of a folder, so whatever speaks against it in one of them counts for all.
#include "tool/fix/choice.hpp"

#include <functional>
#include <map>
#include <tuple>

#include "names/identity.hpp"
#include "tool/fix/declarations.hpp"
#include "tool/rules/advice.hpp"
#include "tool/rules/kinship.hpp"
#include "tool/rules/ledger.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::fix {
namespace {

bool is_written_by_host(const copy* each) { return any(each->writers, is_host); }
bool is_written_by_kernel(const copy* each) { return any(each->writers, is_certain_kernel); }
bool may_be_written(const copy* each) { return !each->writers.empty(); }
bool is_seen_upload(const party& who) { return is_host(who) && who.certain; }
bool is_error(const finding* each) { return each->severity == severity::error; }

// Whether it is one of the definitions for which a link with -rdc fails, if there is another.
bool is_unlinked_definition(const copy& each) {
  return each.is_loose && each.is_device_linked() && each.is_exported();
}

using declaration_key = std::tuple<std::string, std::string, int>;

// One declaration in one program.
struct subject {
  const variable* of;
  copy_list copies;
  copy_list
      relatives;  // those, and the copies that surely belong with them; with --share, also those that may
  copy_list reached =
      {};  // the relatives, and the copies without debug information that the edit may reach too
  std::vector<const finding*> findings = {};  // that sharing is about
  bool is_named = false;
  bool is_defined_twice = false;
  bool has_refused_upload = false;
  bool has_namesake = false;

  const copy& first() const { return *copies[0]; }
  bool is_wanted() const { return !findings.empty() || is_named || is_defined_twice || has_refused_upload; }
  bool is_shared() const { return all(relatives, std::mem_fn(&copy::is_shared)); }
  // One macro serves all that have one key. That has no namespace, since a macro can give each file another.
  declaration_key key() const {
    const place& at = shown_declaration(first());
    if (at.file.empty()) return {of->name, "", 0};
    return {bare_name(of->name) + of->name.substr(names::stem(of->name).size()), at.file, at.line};
  }
};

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

request request_for(const subject& one) {
  request wanted;
  wanted.variable = one.of->name;
  wanted.declaration = one.first().declaration;
  for (const copy* each : one.copies) {
    wanted.binaries.insert(each->binary);
    wanted.sources.insert(each->source);
    wanted.device_linked |= each->is_device_linked();
  }
  if (one.is_defined_twice) {
    wanted.linkage = static_for::device_link;
  } else if (one.first().was_extern) {
    wanted.linkage = static_for::extern_without_rdc;
    for (const copy* each : one.relatives) {
      wanted.sources.insert(each->source);
      if (!each->was_extern) wanted.definition = each->declaration;
    }
  } else if (wanted.device_linked) {
    wanted.extern_declaration = one.first().extern_declaration;
  }
  if (one.is_defined_twice || one.first().was_extern) {
    const bool is_written =
        any(one.relatives, is_written_by_host) || any(one.relatives, is_written_by_kernel);
    wanted.needs_macro = !one.first().is_shared() && (is_written || one.is_named || one.has_refused_upload);
  }
  wanted.is_sibling = !one.is_wanted();
  const bool is_doubt = !one.findings.empty() && !any(one.findings, is_error) && !one.is_named;
  wanted.severity = is_doubt ? severity::warning : severity::error;
  return wanted;
}

class chooser {
 public:
  chooser(const program_facts& facts, const std::vector<finding>& findings,
          const std::set<std::string>& named, const refused_symbols& refused, const name_patterns& ignored)
      : facts_(facts), findings_(findings), named_(named), refused_(refused), ignored_(ignored) {
    for (const finding& each : findings) findings_by_name_[each.variable].push_back(&each);
  }

  choice choose() {
    for (const variable& each : facts_.variables) add_subjects(each);
    for (const subject& each : subjects_) alike_[each.key()].push_back(&each);
    // In the order of `check`, so that the ledger has room for all that it had room for there.
    for (const bool has_findings : {true, false}) {
      for (const subject& each : subjects_) {
        if (each.is_wanted() && each.findings.empty() != has_findings) decide(each);
      }
    }
    for (const subject& each : subjects_) {
      if (!each.is_wanted()) consider_as_sibling(each);
    }
    leave_undeclared();
    note_written_by_hand();
    for (const finding& each : findings_) {
      // The build that is advised for the macro has the flag that cures this too.
      if (each.rule == "unbacked" && requested_.count(each.variable) != 0) continue;
      if (settled_.count(&each) == 0) result_.left.push_back(each);
    }
    return std::move(result_);
  }

 private:
  void add_subjects(const variable& of) {
    const std::vector<copy_list> groups = by_declaration(of, &copy::has_storage);
    const bool has_extern = any(of.copies, std::mem_fn(&copy::was_extern));
    for (const copy_list& group : groups) {
      // The header speaks for the definition of an extern too.
      if (has_extern && !group[0]->was_extern) continue;
      if (ignored_.matches(of.name)) {
        kept_.emplace(subject{&of, group, group}.key(), of.name);
        continue;
      }
      subject& one = subjects_.emplace_back(subject{&of, group, group});
      one.is_named = named_.count(of.name) != 0;
      one.has_namesake = groups.size() > 1;
      add_relatives(one, groups);
      one.is_defined_twice = any(group, [&](const copy* each) {
        return is_unlinked_definition(*each) && each->source != group[0]->source;
      });
      one.has_refused_upload = !one.is_shared() && is_refused_upload(one);
      for (const finding* each : findings_by_name_[of.name]) {
        const bool is_its = has_extern || each->declaration == shown_declaration(one.first());
        if (is_its && (each->rule == "split" || each->fix_cures)) one.findings.push_back(each);
      }
    }
  }

  static void add_relatives(subject& to, const std::vector<copy_list>& groups) {
    for (const copy_list& other : groups) {
      if (other[0] == to.copies[0]) continue;
      const kinship kin = kinship_of(to.first(), *other[0]);
      if (kin == kinship::one_variable || (to.is_named && kin == kinship::unknown)) {
        append(to.relatives, other);
      } else if (kin == kinship::unknown && other[0]->declaration.file.empty()) {
        append(to.reached, other);
      }
    }
    append(to.reached, to.relatives);
  }

  bool is_refused_upload(const subject& one) const {
    if (one.has_namesake || !lacks_upload(*one.of)) return false;
    const std::string& name = one.of->name;
    const auto is_among = [&](const std::set<std::string>& all) {
      return all.count(name) != 0 || all.count(bare_name(name)) != 0;
    };
    // A kernel could write through the address of a __device__ variable, and reach just one copy.
    if (is_among(refused_.strings) || (one.first().constant && is_among(refused_.looked_up))) return true;
    const auto is_getter = [&](const party& who) {
      const std::string function = names::demangled(who.function);
      return refused_.getters.count(bare_name(function.substr(0, function.find('(')))) != 0;
    };
    return any(one.copies, [&](const copy* each) { return any(each->writers, is_getter); });
  }

  void decide(const subject& one) {
    const variable& of = *one.of;
    const bool lacks_only_static = one.is_shared() && (one.is_defined_twice || one.first().was_extern);
    if (one.is_shared() && !lacks_only_static) {
      if (one.findings.empty()) result_.notes.push_back("the program already shares '" + of.name + "'");
      return;
    }
    if (one.relatives.size() == 1 && one.has_namesake && one.is_named) {
      if (one.findings.empty()) explain_lone_namesake(one);
      return;
    }
    if (!all(one.findings, std::mem_fn(&finding::fix_cures))) return;
    request wanted = request_for(one);
    const finding advice = advice_for(of, one.relatives);
    const bool is_cured =
        advice.fix_cures || (one.is_defined_twice && !wanted.needs_macro && advice.writers.empty());
    settle(one);
    if (lacks_only_static ? one.first().was_extern && !can_drop_extern(of) : !is_cured)
      return result_.left.push_back(advice);
    if (wanted.declaration.file.empty()) return undeclared_.push_back(std::move(wanted));
    if (const std::optional<finding> kept = left_for_ignored(one, wanted))
      return result_.left.push_back(*kept);
    const bool is_unwritten =
        !any(one.relatives, is_written_by_host) && !any(one.relatives, is_written_by_kernel);
    std::string doubt = one.is_named || lacks_only_static ? "" : why_ask(one, wanted);
    if (doubt.empty() && is_unwritten && one.has_namesake && !one.is_named && !one.first().was_extern)
      doubt = "the copy that is written may be an unrelated variable of the same name";
    if (!doubt.empty()) {
      if (asked_.insert(of.name).second) result_.left.push_back(question_for_user(wanted, doubt));
    } else if (const std::optional<objection> against = ledger_.admit(of, one.copies, one.is_named)) {
      result_.left.push_back(left_to_user(wanted, against->reason, against->cure));
    } else {
      add_request(std::move(wanted));
    }
  }

  std::optional<finding> left_for_ignored(const subject& one, const request& wanted) const {
    const auto kept = kept_.find(one.key());
    if (kept == kept_.end()) return std::nullopt;
    return left_to_user(wanted, "its line also declares '" + kept->second + "', which is to be ignored",
                        "ignore both or neither; or include <cuconst/declare.hpp>, and add CUCONST_SHARE(" +
                            own_name(wanted.variable) +
                            "); after the declaration, under an #if that only this one passes");
  }

  // Once it is shared, a refused upload works, and so the constant is written.
  void settle(const subject& one) {
    settled_.insert(one.findings.begin(), one.findings.end());
    if (!one.is_named && !one.has_refused_upload) return;
    for (const finding* each : findings_by_name_[one.of->name]) {
      const auto has_its_pointer = [&](const copy* from) {
        return any(from->mistakes.pointers, [&](const party& who) { return who.at == each->location; });
      };
      const bool is_cured =
          each->rule == "unwritten" || (each->rule == "placeholder" && any(one.copies, has_its_pointer));
      if (is_cured && each->declaration == one.first().declaration) settled_.insert(each);
    }
  }

  // A program without debug information may have the declaration too.
  std::vector<const subject*> reached_by_edit_of(const subject& one) const {
    std::vector<const subject*> reached = alike_.at(one.key());
    if (const auto unplaced = alike_.find({one.of->name, "", 0}); unplaced != alike_.end())
      append_if(reached, unplaced->second, [&](const subject* each) { return each->of != one.of; });
    return reached;
  }

  // Why sharing could change what a right program prints. Empty if it cannot, as far as the binaries show.
  std::string why_ask(const subject& one, request& wanted) const {
    if (wanted.severity == severity::warning && any(one.relatives, is_written_by_kernel))
      return "kernels write it, and each file may keep its own on purpose";
    for (const subject* each : reached_by_edit_of(one)) {
      std::string where = each == &one ? "" : "in " + shown_path(each->first().binary) + " ";
      if (each->of->name != one.of->name)
        where.insert(0, "its line also declares '" + each->of->name + "', and ");
      if (has_several_uploads(each->reached))
        return where + "several files write their own copies, which may be meant to differ";
      if (each != &one && count_if(each->reached, is_written_by_kernel) > 1)
        return where + "the kernels of several files write their own copies";
      if (!each->is_wanted() && count_if(each->reached, may_be_written) > 1)
        return where + "the host writes one file's copy, and kernels may write another's";
      if (!overrides_own_copy(each->reached)) continue;
      if (each->first().initial != 0) return where + keeps_default;
      wanted.may_have_default = true;
    }
    return "";
  }

  // The next kernel that reads it from another file would bring the fault back to a header that was mended.
  void consider_as_sibling(const subject& one) {
    const copy& first = one.first();
    if (headers_.count(first.declaration.file) == 0 || base_name(first.declaration.file) == first.source)
      return;
    // An extern that stayed would clash with its definition, once that file includes the header.
    if (one.is_shared() || !(first.was_extern || any(one.relatives, is_written_by_host))) return;
    // A table's address is handed on to be read.
    if (first.initial != 0 &&
        !any(one.relatives, [](const copy* each) { return any(each->writers, is_seen_upload); }))
      return;
    if (asked_.count(one.of->name) != 0 || kept_.count(one.key()) != 0) return;
    request wanted = request_for(one);
    const finding advice = advice_for(*one.of, one.relatives);
    std::string reason = advice.fix_cures ? why_ask(one, wanted) : "";
    finding left = question_for_user(wanted, reason);
    if (!advice.fix_cures) {
      left = left_to_user(wanted, "the macro alone would not make it one variable", advice.fix);
    } else if (reason.empty()) {
      const std::optional<objection> against = ledger_.admit(*one.of, one.copies);
      if (!against) return add_request(std::move(wanted));
      left = left_to_user(wanted, against->reason, against->cure);
    }
    asked_.insert(one.of->name);
    result_.notes.push_back(left.message + "; " + left.fix);
  }

  // --share names a variable that one file declares for itself. If a header has that name too, the header's
  // was meant. If not, the first of the files speaks for them all.
  void explain_lone_namesake(const subject& one) {
    const std::vector<copy_list> groups = by_declaration(*one.of, &copy::has_storage);
    if (one.copies[0] != groups[0][0]) return;
    const auto is_split = [](const finding* each) { return each->rule == "split"; };
    if (any(groups, [](const copy_list& each) { return each.size() > 1; }) ||
        any(findings_by_name_[one.of->name], is_split))
      return;
    copy_list all;
    for (const copy_list& each : groups) all.push_back(each[0]);
    result_.left.push_back(advice_for(*one.of, all));
  }

  // `check` reports no variable whose copies are all written, so only the user can choose one.
  void note_written_by_hand() {
    for (const std::string& name : facts_.written_by_hand) {
      if (named_.count(name) != 0 || asked_.count(name) != 0 || ignored_.matches(name)) continue;
      result_.notes.push_back("several files each write their own copy of '" + name +
                              "'; if those are meant to be equal, add --share " + shell_word(name));
    }
  }

  // Copies that were built without -g may yet come from a declaration that is being shared.
  void leave_undeclared() {
    std::set<std::string> covered;
    std::set<std::string> names;
    severity gravest = severity::warning;
    for (const request& each : undeclared_) {
      const bool is_covered = requested_.count(each.variable) != 0;
      (is_covered ? covered : names).insert("'" + each.variable + "'");
      if (!is_covered) gravest = std::max(gravest, each.severity);
    }
    if (!covered.empty()) {
      result_.notes.push_back(
          "some copies of " + listed({covered.begin(), covered.end()}) +
          " have no debug information; the edit covers them if they have that declaration");
    }
    if (names.empty()) return;
    finding& left = result_.left.emplace_back();
    left.severity = gravest;
    left.binary = *undeclared_[0].binaries.begin();
    left.message =
        listed({names.begin(), names.end()}) + (names.size() == 1 ? " is" : " are") +
        " not shared, because the program has no debug information that says where to put the macro";
    left.fix = "rebuild with -g, or in CMake as Debug or RelWithDebInfo, and run cuconst fix again";
  }

  void add_request(request wanted) {
    requested_.insert(wanted.variable);
    headers_.insert(wanted.declaration.file);
    result_.requests.push_back(std::move(wanted));
  }

  const program_facts& facts_;
  const std::vector<finding>& findings_;
  const std::set<std::string>& named_;
  const refused_symbols& refused_;
  const name_patterns& ignored_;
  std::map<std::string, std::vector<const finding*>> findings_by_name_;
  std::vector<subject> subjects_;
  std::map<declaration_key, std::vector<const subject*>> alike_;  // in all programs
  std::map<declaration_key, std::string> kept_;  // the lines that declare an ignored variable
  cure_ledger ledger_;
  std::set<std::string> requested_;   // variables
  std::set<std::string> asked_;       // likewise
  std::set<std::string> headers_;     // that have a request
  std::vector<request> undeclared_;   // for want of debug information
  std::set<const finding*> settled_;  // those that became a request, or were left with a reason
  choice result_;
};

}  // namespace

bool may_need_edit(const variable& of) {
  const auto is_of_interest = [](const copy& each) { return is_written_by_host(&each) || each.was_extern; };
  const auto is_updated = [&](const copy& each) { return !of.knows_kernels || is_written_by_kernel(&each); };
  return any(of.copies, is_of_interest) || count_if(of.copies, is_unlinked_definition) > 1 ||
         is_suspect(of) ||
         (!of.copies[0].constant && !of.copies[0].read_only && count_if(of.copies, is_updated) > 1);
}

bool lacks_upload(const variable& of) {
  return !any(of.copies, [](const copy& each) {
    return any(each.writers, is_seen_upload) || each.is_shared();
  }) && any(of.copies, [](const copy& each) { return !each.read_only && any(each.readers, is_kernel); });
}

choice choose(const program_facts& facts, const std::vector<finding>& findings,
              const std::set<std::string>& named, const refused_symbols& refused,
              const name_patterns& ignored) {
  return chooser(facts, findings, named, refused, ignored).choose();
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

finding question_for_user(const request& wanted, const std::string& reason) {
  const std::string name = shell_word(wanted.variable);
  finding result =
      left_to_user(wanted, reason,
                   "if all files are meant to have one value, run cuconst fix again with --share " + name +
                       "; if not, with --ignore " + name);
  result.severity = severity::error;
  return result;
}

}  // namespace cuconst::tool::fix
