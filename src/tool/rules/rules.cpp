// The table of rules, and the two loops that apply it: to a program, and to a run.
#include "tool/rules/rules.hpp"

#include <map>
#include <tuple>

#include "tool/rules/ledger.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {

// Each is in the file of its name.
rule split_rule();
rule ambiguous_rule();
rule unbacked_rule();
rule mismatch_rule();
rule placeholder_rule();
rule unwritten_rule();
rule bank_full_rule();
rule stale_rule();
rule bypass_rule();
rule kernel_write_rule();
rule function_pointer_rule();
rule refused_rule();
rule unread_rule();
rule shared_extern_rule();
rule merged_rule();
rule linked_twice_rule();
rule other_module_rule();
rule race_rule();
rule other_device_rule();
rule reset_rule();
rule graph_source_rule();

// A variable's findings come in this order, and SARIF numbers the rules by it.
const std::vector<rule>& all_rules() {
  static const std::vector<rule> rules{
      split_rule(),        ambiguous_rule(),     unbacked_rule(),         mismatch_rule(),
      placeholder_rule(),  unwritten_rule(),     bank_full_rule(),        stale_rule(),
      bypass_rule(),       kernel_write_rule(),  function_pointer_rule(), refused_rule(),
      unread_rule(),       shared_extern_rule(), merged_rule(),           linked_twice_rule(),
      other_module_rule(), race_rule(),          other_device_rule(),     reset_rule(),
      graph_source_rule()};
  return rules;
}

namespace {

judgement apply_rules(const variable& to) {
  judgement result;
  for (const rule& each : all_rules()) {
    const std::size_t first = result.findings.size();
    if (each.judge_variable != nullptr) each.judge_variable(to, result);
    for (std::size_t at = first; at < result.findings.size(); ++at) result.findings[at].rule = each.name;
  }
  return result;
}

// `function` is the member of `rule` for this kind of fact.
template <class Fact, class Function>
std::vector<finding> apply_rules(const Fact& to, Function rule::*function) {
  std::vector<finding> findings;
  for (const rule& each : all_rules()) {
    if (each.*function == nullptr) continue;
    std::optional<finding> found = (each.*function)(to);
    if (found) findings.emplace_back(std::move(*found)).rule = each.name;
  }
  return findings;
}

// Two findings are the same if they would read the same, but for the paths of binaries.
std::vector<std::string> wording_of(const finding& what) {
  std::vector<std::string> words{std::string(what.rule), std::string(name_of(what.severity)), what.message,
                                 what.fix};
  const auto add_place = [&](const place& at) { words.push_back(at.file + ":" + std::to_string(at.line)); };
  add_place(what.declaration);
  add_place(what.location);
  for (const std::vector<party>* parties : {&what.writers, &what.readers, &what.callers}) {
    words.push_back(std::to_string(parties->size()));
    for (const party& who : *parties) {
      words.insert(words.end(), {who.kernel, who.source});
      add_place(who.at);
    }
  }
  words.insert(words.end(), what.details.begin(), what.details.end());
  return words;
}

// The programs of a folder often share a library or a source file, and so a fault. This keeps the first of
// the findings that are the same, and gives it all their programs.
void fold_repeats(std::vector<finding>& findings) {
  std::vector<finding> kept;
  std::map<std::vector<std::string>, std::size_t> position_of;
  for (finding& each : findings) {
    const std::size_t position = each.programs.empty()
                                     ? kept.size()
                                     : position_of.try_emplace(wording_of(each), kept.size()).first->second;
    if (position == kept.size()) {
      kept.push_back(std::move(each));
    } else if (kept[position].programs.back() != each.programs[0]) {
      kept[position].programs.push_back(each.programs[0]);
    }
  }
  findings = std::move(kept);
}

void drop_ignored(const name_patterns& ignored, report& from) {
  const auto is_ignored = [&](const finding& each) { return ignored.matches(each.variable); };
  from.ignored = count_if(from.findings, is_ignored);
  erase_if(from.findings, is_ignored);
}

std::vector<std::string> quoted(const std::vector<std::string>& names, const name_patterns& ignored) {
  std::vector<std::string> result;
  for (const std::string& name : names) {
    if (!ignored.matches(name)) result.push_back("'" + name + "'");
  }
  return result;
}

struct gap_order {
  bool operator()(const variable_gap& one, const variable_gap& other) const {
    return std::tie(one.cause->key, one.before, one.after) <
           std::tie(other.cause->key, other.before, other.after);
  }
};

void add_gap(const variable_gap& given, const std::vector<std::string>& variables,
             const name_patterns& ignored, report& to) {
  const std::vector<std::string> names = quoted(variables, ignored);
  if (!names.empty()) to.add({given.cause, names.size(), given.before + listed(names, 3) + given.after});
}

void add_program_summary(const program_facts& facts, const name_patterns& ignored, report& to) {
  to.scope = counted(facts.variable_count, "variable") + " in " + counted(facts.module_count, "module");
  if (facts.program_count > 1) to.scope += " of " + counted(facts.program_count, "program");
  to.counts = {{"files", facts.file_count},
               {"modules", facts.module_count},
               {"variables", facts.variable_count},
               {"written_by_hand", quoted(facts.written_by_hand, ignored).size()}};
}

// The caller explains a run in which no process was watched.
void add_run_summary(const run_counts& totals, report& to) {
  to.counts = {{"processes", totals.processes},
               {"launches", totals.judged_launches},
               {"writes", totals.writes + totals.unseen_writes}};
  if (totals.lost_entries != 0) {
    to.unjudged.push_back(counted(totals.lost_entries, "record") +
                          " of the run could not be saved whole in the temporary folder");
  }
  if (totals.cut_short != 0) {
    to.unjudged.emplace_back(
        "the last launches and uploads before the program was cut off; a call that waits for the GPU, such "
        "as cudaDeviceSynchronize, has them judged");
  }
  if (totals.processes == 0) return;
  to.scope = counted(totals.judged_launches, "launch", "launches") + " and " +
             counted(totals.writes + totals.unseen_writes, "write") + " to variables";
  if (totals.processes > 1) to.scope += " in " + std::to_string(totals.processes) + " processes";
  const std::string others =
      " from NVIDIA's libraries, from a CUDA runtime before 12.0, "
      "or from a part of a graph that cannot be followed";
  const std::uint64_t foreign = totals.launches - totals.judged_launches - totals.unreadable_launches;
  if (totals.conditional_nodes != 0) {
    to.add({&gaps::conditional_nodes, totals.conditional_nodes,
            "left out: the kernels inside conditional graph nodes"});
  }
  if (totals.launches == 0 && totals.conditional_nodes != 0) {
    to.unjudged.emplace_back("all the kernels that were launched are inside conditional graph nodes");
  } else if (totals.launches == 0) {
    to.unjudged.emplace_back("the program started CUDA, but launched no kernel");
  } else if (foreign == totals.launches) {
    to.unjudged.push_back("all the kernels that were launched come" + others);
  } else if (foreign != 0) {
    to.add({&gaps::foreign_launches, foreign,
            "left out: " + counted(foreign, "launch", "launches") + " of kernels" + others});
  }
}

// Zero may be meant, so this is no finding. Where there is one, it says more.
void note_zeros(const run_facts& facts, const name_patterns& ignored, report& to) {
  std::vector<std::string> unexplained;
  append_if(unexplained, facts.only_zeros, [&](const std::string& name) {
    return !any(to.findings, [&](const finding& each) { return each.variable == name; });
  });
  const std::vector<std::string> names = quoted(unexplained, ignored);
  if (names.empty()) return;
  to.notes.push_back("kernels read only zeros from " + listed(names, names.size()) +
                     ", which nothing wrote; if that is not meant, an upload was skipped");
}

}  // namespace

void note_written_by_hand(const program_facts& facts, const name_patterns& ignored, report& to) {
  std::set<std::string_view> reported;
  for (const finding& each : to.findings) {
    if (each.rule == "unread") reported.insert(each.variable);
  }
  std::vector<std::string> unreported;
  append_if(unreported, facts.written_by_hand,
            [&](const std::string& name) { return reported.count(name) == 0; });
  const std::vector<std::string> names = quoted(unreported, ignored);
  if (names.empty()) return;
  to.notes.push_back("several copies are written one by one for " + counted(names.size(), "variable") + " (" +
                     listed(names, 3) + "); only 'cuconst run' can tell whether they stay equal");
}

report judge(const program_facts& facts, const name_patterns& ignored) {
  report result;
  const auto add_finding = [&](finding& found, const std::string& program) {
    if (!program.empty()) found.programs = {program};
    result.findings.push_back(std::move(found));
  };
  std::map<variable_gap, std::vector<std::string>, gap_order> names_by_gap;
  cure_ledger cures;
  for (const variable& each : facts.variables) {
    judgement judged = apply_rules(each);
    for (finding& found : judged.findings) {
      if (!ignored.matches(each.name)) cures.review(found, each);  // it is to take no room
      add_finding(found, each.program);
    }
    for (const variable_gap& given : judged.gaps) {
      std::vector<std::string>& names = names_by_gap[given];
      if (names.empty() || names.back() != each.name) names.push_back(each.name);
    }
  }
  for (const bank& each : facts.banks) {
    for (finding& found : apply_rules(each, &rule::judge_bank)) add_finding(found, each.program);
  }
  for (const repeated_object& each : facts.repeated_objects) {
    for (finding& found : apply_rules(each, &rule::judge_object)) add_finding(found, each.program);
  }
  fold_repeats(result.findings);
  std::stable_partition(result.findings.begin(), result.findings.end(),
                        [](const finding& each) { return each.severity == severity::error; });
  drop_ignored(ignored, result);

  result.unjudged = facts.unjudged;
  result.notes = facts.notes;
  for (const gap& each : facts.gaps) result.add(each);
  for (const auto& [given, names] : names_by_gap) add_gap(given, names, ignored, result);
  add_gap(
      no_verdict(
          gaps::managed,
          "several files have their own copy of this __managed__ variable, and its uses are not followed"),
      facts.managed, ignored, result);
  add_program_summary(facts, ignored, result);
  return result;
}

report judge(const run_facts& facts, const name_patterns& ignored) {
  report result;
  for (const refused_call& call : facts.refused_calls) {
    for (finding& found : apply_rules(call, &rule::judge_call)) result.findings.push_back(std::move(found));
  }
  // Each copy and kernel get one finding: the first of the gravest.
  std::map<std::size_t, std::size_t> position_of;
  for (const outdated_read& read : facts.outdated_reads) {
    for (finding& found : apply_rules(read, &rule::judge_launch)) {
      const auto [earlier, is_new] = position_of.try_emplace(read.identity, result.findings.size());
      if (is_new) {
        result.findings.push_back(std::move(found));
      } else if (found.severity > result.findings[earlier->second].severity) {
        result.findings[earlier->second] = std::move(found);
      }
    }
  }
  for (const endangered_read& read : facts.endangered_reads) {
    for (finding& found : apply_rules(read, &rule::judge_hazard)) result.findings.push_back(std::move(found));
  }
  note_zeros(facts, ignored, result);
  drop_ignored(ignored, result);
  result.unjudged = facts.unjudged;
  offer_fix_command_for_run(ignored, result);
  add_run_summary(facts.totals, result);
  for (const gap& each : facts.gaps) result.add(each);
  add_gap({&gaps::unseen_writes, "the bytes of some writes to ",
           " could not be seen, and were compared with nothing"},
          facts.with_unseen_writes, ignored, result);
  add_gap({&gaps::unseen_order, "no verdict on races for ",
           ": it is used behind a wait for a value in memory or for a semaphore"},
          facts.with_unseen_order, ignored, result);
  add_gap({&gaps::no_ptx, "some copies of ",
           " were never written and lie in modules without PTX, where a read can go unseen"},
          facts.with_unseen_reads, ignored, result);
  add_gap(
      no_verdict(gaps::kernel_updates,
                 "a kernel reads a copy that missed an upload, but device code may have given it a value"),
      facts.left_to_kernels, ignored, result);
  return result;
}

}  // namespace cuconst::tool
