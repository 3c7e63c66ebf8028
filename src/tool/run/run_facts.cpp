// Turns each entry of the journal into a fact, and drops those that several processes repeat.
#include "tool/run/run_facts.hpp"

#include <map>
#include <set>
#include <tuple>

#include "names/names.hpp"
#include "tool/device/device_names.hpp"
#include "tool/facts/joining.hpp"
#include "tool/run/files_of_run.hpp"

namespace cuconst::tool {
namespace {

bool is_loaded_by_hand(const observed_copy& observed) { return observed.module.file.empty(); }

copy as_observed(const observed_copy& observed, bool constant, files_of_run& files) {
  copy result;
  result.binary = observed.module.file;
  result.source = observed.source;
  if (is_loaded_by_hand(observed)) {
    const party loader = files.caller_in(observed.load_stack);
    result.binary = loader.binary;
    result.source = "run-time module " + std::to_string(observed.module.address);
    if (!observed.source.empty()) result.source += " (" + observed.source + ")";
  } else if (result.source.empty()) {
    result.source = "a module of " + std::string(base_name(result.binary));
  }
  result.constant = constant;
  result.initial = observed.initial;
  return result;
}

void add_copies(const std::optional<registered_copy>& outdated, const std::optional<registered_copy>& newer,
                files_of_run& files, outdated_read& to) {
  const std::vector<registered_copy> all = files.copies_named(to.variable);
  const std::vector<sharing> joined =
      join_copies(to.variable, all, any(all, files_of_run::is_shared_by_repair));
  for (std::size_t at = 0; at < all.size(); ++at) {
    const auto is = [&](const std::optional<registered_copy>& other) {
      return other && other->binary == all[at].binary &&
             other->variable->placeholder == all[at].variable->placeholder;
    };
    copy& each = is(outdated) ? to.outdated : is(newer) ? to.newer : to.namesakes.emplace_back();
    each = files_of_run::facts_of(all[at]);
    each.by_macro.group = joined[at].group;
    if (files_of_run::is_shared_by_repair(all[at])) each.repair = repair_state::shared;
  }
}

std::optional<field_difference> field_in(const differing_bytes& seen, const registered_copy& outdated,
                                         const std::string& variable) {
  binary& owner = *outdated.binary;
  const std::optional<field> found = owner.host().field_of(
      outdated.variable->placeholder, owner.modules()[outdated.module], seen.first.offset);
  const bytes read(seen.around.read.data(), seen.around.read.size());
  const bytes written(seen.around.written.data(), seen.around.written.size());
  const std::uint64_t start = found ? found->offset - seen.around.offset : 0;
  if (!found || !read.holds(start, found->size)) return std::nullopt;
  return field_difference{variable + found->path, value_of(*found, read.from(start)),
                          value_of(*found, written.from(start))};
}

party reader_of(const copy& read, const std::string& kernel, bool certain, const observed_stack& launch,
                files_of_run& files) {
  party reader = host_party(read, files.caller_in(launch, kernel).at);
  reader.kernel = kernel.empty() ? "" : kernel_name(kernel);
  reader.certain = certain;
  return reader;
}

// Nothing if the library made the write, since that reaches every copy in one way or another.
std::optional<outdated_read> facts_of(const sighting& seen, files_of_run& files) {
  const std::optional<registered_copy> outdated = files.find(seen.outdated);
  const std::optional<registered_copy> newer = files.find(seen.newer);
  outdated_read read;
  read.variable = names::printed(seen.outdated.device_name);
  read.outdated = as_observed(seen.outdated, seen.constant, files);
  read.newer = as_observed(seen.newer, seen.constant, files);
  add_copies(outdated, newer, files, read);
  const bool are_one = are_joined(read.outdated, read.newer) ||
                       (read.outdated.is_shared_by_repair() && read.newer.is_shared_by_repair());
  const bool may_be_attached =
      is_loaded_by_hand(seen.newer) && read.outdated.is_shared() && seen.values.first.read.empty();
  if ((are_one || may_be_attached) && files.passes_cuconst(seen.write_stack)) return std::nullopt;
  read.reader = reader_of(read.outdated, seen.kernel, seen.certain, seen.launch_stack, files);
  const party caller = files.caller_in(seen.write_stack);
  read.writer = host_party(read.newer, caller.at);
  if (are_one) read.writer.unwrapped_file = caller.binary.empty() ? "another library" : caller.binary;
  read.difference = seen.values.first;
  read.cause = seen.cause;
  read.outdated_is_loaded_by_hand = is_loaded_by_hand(seen.outdated);
  read.newer_is_loaded_by_hand = is_loaded_by_hand(seen.newer);
  read.outdated_loaded_at = files.caller_in(seen.outdated.load_stack).at;
  read.newer_has_kernel = seen.newer_has_kernel;
  read.newer_has_readers = seen.newer_has_readers;
  if (outdated || newer) read.field = field_in(seen.values, outdated ? *outdated : *newer, read.variable);
  if (outdated) {
    read.host_uses_outdated =
        read.outdated.is_shared() || any(outdated->binary->host().uses_of(outdated->variable->placeholder),
                                         [](const placeholder_use& use) { return use.reaches_copy(); });
  }
  return read;
}

void add_once(std::vector<std::string>& to, const std::string& item) {
  if (std::count(to.begin(), to.end(), item) == 0) to.push_back(item);
}

void add_outdated_reads(const journal_content& journal, files_of_run& files, run_facts& to) {
  std::map<std::tuple<std::string, std::uint64_t, std::string, std::string>, std::size_t> identities;
  for (const sighting& seen : journal.sightings) {
    std::optional<outdated_read> read = facts_of(seen, files);
    if (!read) continue;
    const observed_copy& used = seen.outdated;
    const auto key = std::tuple(used.module.file, used.module.address, used.device_name, seen.kernel);
    read->identity = identities.try_emplace(key, identities.size()).first->second;
    to.outdated_reads.push_back(std::move(*read));
  }
}

endangered_read facts_of(const hazard& seen, files_of_run& files) {
  const std::optional<registered_copy> registered = files.find(seen.copy);
  endangered_read read;
  read.kind = seen.kind;
  read.variable = names::printed(seen.copy.device_name);
  read.subject = registered ? files_of_run::facts_of(*registered) : as_observed(seen.copy, true, files);
  read.is_loaded_by_hand = is_loaded_by_hand(seen.copy);
  read.reader = reader_of(read.subject, seen.kernel, seen.certain, seen.launch_stack, files);
  read.writer = host_party(read.subject, files.caller_in(seen.write_stack).at);
  if (!seen.other_stack.empty()) read.other = host_party(read.subject, files.caller_in(seen.other_stack).at);
  if (!seen.values.first.read.empty()) read.difference = seen.values.first;
  if (registered && read.difference) read.field = field_in(seen.values, *registered, read.variable);
  read.device = seen.device;
  read.written_device = seen.written_device;
  return read;
}

void add_hazards(const journal_content& journal, files_of_run& files, run_facts& to) {
  // The copies of a shared variable, and the processes of a job, all have the same hazard. And
  // one race shows in several forms.
  std::set<std::tuple<hazard::form, std::string, std::string, std::string, int>> seen_before;
  for (const hazard& seen : journal.hazards) {
    if (seen.kind == hazard::form::only_zeros) {
      add_once(to.only_zeros, names::printed(seen.copy.device_name));
      continue;
    }
    endangered_read read = facts_of(seen, files);
    const hazard::form kind =
        read.kind == hazard::form::race_between_writes ? hazard::form::race_with_launch : read.kind;
    if (seen_before.emplace(kind, read.variable, read.reader.kernel, read.writer.at.file, read.writer.at.line)
            .second)
      to.endangered_reads.push_back(std::move(read));
  }
}

std::vector<std::string>& variables_with(observed_gap::form unseen, run_facts& of) {
  switch (unseen) {
    case observed_gap::form::write:
      return of.with_unseen_writes;
    case observed_gap::form::read:
      return of.with_unseen_reads;
    case observed_gap::form::order:
      return of.with_unseen_order;
    default:
      return of.left_to_kernels;
  }
}

void add_refused_calls(const journal_content& journal, files_of_run& files, run_facts& to) {
  std::set<std::tuple<std::string, int, std::string, std::string, std::vector<std::uint64_t>>> seen_before;
  for (const observed_call& seen : journal.refused_calls) {
    std::optional<refused_call> call = facts_of(seen, files);
    if (!call) continue;
    // Without a line, only the whole stack tells two calls apart.
    std::vector<std::uint64_t> place{static_cast<std::uint64_t>(call->caller.at.line)};
    for (const file_address& frame : seen.stack) {
      if (call->caller.at.file.empty()) place.push_back(frame.address);
    }
    if (seen_before
            .emplace(call->seen.function, call->seen.status, call->variable, call->caller.at.file, place)
            .second) {
      to.refused_calls.push_back(std::move(*call));
    }
  }
}

}  // namespace

run_facts gather_run(const journal_content& journal, const std::function<std::vector<std::string>()>& cards) {
  run_facts facts;
  facts.totals = journal.totals;
  files_of_run files;
  add_outdated_reads(journal, files, facts);
  add_hazards(journal, files, facts);
  add_refused_calls(journal, files, facts);
  if (cards && any(facts.refused_calls, [](const refused_call& call) {
        return call.seen.status == refused_call::no_code_for_card;
      })) {
    const std::vector<std::string> found = cards();
    for (refused_call& call : facts.refused_calls) call.cards = found;
  }
  for (const observed_gap& each : journal.gaps) {
    const std::optional<registered_copy> registered = files.find(each.copy);
    for (const file_address& frame : each.copy.load_stack) files.find(frame);  // which opens its file
    // The library writes all copies alike, the modules that are attached to it too.
    const std::string name = names::printed(each.copy.device_name);
    const bool is_shared =
        registered ? files_of_run::is_shared(*registered)
                   : is_loaded_by_hand(each.copy) && any(files.copies_named(name), files_of_run::is_shared);
    if (!is_shared || each.unseen == observed_gap::form::order)
      add_once(variables_with(each.unseen, facts), name);
  }
  for (const std::string& why : journal.unjudged) add_once(facts.unjudged, why);
  facts.gaps = files.debug_gaps();
  return facts;
}

}  // namespace cuconst::tool
