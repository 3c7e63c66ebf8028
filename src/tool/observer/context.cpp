// A launch costs little unless something changed: a kernel's reads are matched with the written variables
// only when there are new ones, and a read is compared with the siblings again only after a write to one.
#include "tool/observer/context.hpp"

#include <algorithm>
#include <utility>

namespace cuconst::tool::observer {
namespace {

// One newer copy is enough for a finding, but debug information may later show that it is unrelated.
constexpr std::size_t most_newer_copies = 4;

bool is_certain(const kernel_read& read) { return read.certain && !read.through_pointer; }

sighting describe(const kernel& launched, const kernel_read& read, const sibling_set::lag& lag,
                  const call_stack& launch) {
  const module_variable& used = *read.variable;
  const module_variable& newer = *lag.newer->variable;
  sighting what;
  what.cause = lag.cause;
  what.kernel = launched.name;
  what.certain = is_certain(read);
  what.constant = used.constant;
  what.outdated = launched.module->name_of(used);
  what.newer = lag.newer->module->name_of(newer);
  what.newer_has_readers = lag.newer->module->any_kernel_may_read(newer);
  what.newer_has_kernel = lag.newer->module->has_kernel(launched.name);
  what.values = lag.values;
  what.write_stack = in_files(lag.from.stack);
  what.launch_stack = in_files(launch);
  return what;
}

// Whether the bytes that the observer has for a copy are the ones that a kernel finds there.
bool can_be_judged(const context::tracked_copy& used) {
  const module_variable& variable = *used.copy->variable;
  if (used.escaped || variable.holds_addresses) return false;
  // An address that was asked for and never copied to has gone somewhere out of sight.
  return variable.constant || !used.exposed || used.copy->value().last_write() != 0;
}

// Nothing tells whether a module that the program loaded has the same declaration as another, so one that has
// a value of its own is left alone.
bool is_worth_reporting(const sibling_set::copy& used, const kernel_read& read, const sibling_set::lag& lag) {
  if (lag.cause == lag_cause::never_written) return true;
  if (used.module->is_loaded_by_hand() || lag.newer->module->is_loaded_by_hand()) return false;
  return used.variable->constant || (lag.cause == lag_cause::missed_write && read.certain);
}

bool is_written_constant(const context::tracked_copy& each) {
  return each.copy->variable->constant && each.copy->value().last_write() != 0;
}

}  // namespace

context::tracked_copy& context::copy_of(module_image& module, const module_variable& variable) {
  const auto found = copies_.find(&variable);
  if (found != copies_.end()) return found->second;
  sibling_set& siblings = sibling_sets_[variable.key];
  sibling_set::copy& added = siblings.add(variable.size, variable.initial);
  added.module = &module;
  added.variable = &variable;
  return copies_.emplace(&variable, tracked_copy{&siblings, &added}).first->second;
}

void context::write(tracked_copy& to, byte_span span, const char* bytes, queued_call& call) {
  if (bytes != nullptr && can_follow_races(to, call)) {
    const queued_access made = call.stamped();
    for (const race& found : to.races.write(to.copy->value().bytes(), span, bytes, call.after(), made))
      report(to, found);
  }
  to.last_upload = call.from();
  store(to, span, bytes, call.from());
}

void context::forget(tracked_copy& of, caller who) {
  store(of, {0, of.copy->variable->size}, nullptr, {who, nullptr});
}

void context::escape(tracked_copy& of) {
  // CuPy fills an array with a kernel, also if that is a constant.
  if (!of.escaped && of.copy->variable->constant && of.copy->module->is_loaded_by_hand()) {
    if (!of.last_upload) of.last_upload = origin{};
    forget(of, {});
  }
  of.escaped = true;
  note_read(of);
}

void context::store(tracked_copy& to, byte_span span, const char* bytes, const origin& from) {
  const module_variable& variable = *to.copy->variable;
  if (to.siblings->time() == 0) ++written_sets_;
  if (variable.constant && !is_written_constant(to))
    others_.add(variable.identity, device_, *this, to.copy->value());
  to.siblings->write(*to.copy, span.start, span.size(), bytes, from);
  if (bytes == nullptr) to.races.forget();
  withdraw(to.while_unwritten);
  if (!to.doubts.empty()) settle_doubts(to, span, bytes, from.who);
}

void context::withdraw(std::vector<std::uint64_t>& entries) {
  for (const std::uint64_t entry : entries) log_.withdraw(entry);
  entries.clear();
}

void context::settle_doubts(tracked_copy& to, byte_span span, const char* bytes, caller who) {
  const auto settled = [&](const doubt& each) {
    if (each.offset - span.start >= span.size()) return false;
    if (each.writer == who && (bytes == nullptr || bytes[each.offset - span.start] == each.wanted)) {
      log_.withdraw(each.entry);
      for (watched_read& read : kernels_[each.reader].reads) {
        if (read.used != &to) continue;
        for (const bool as_unread : {false, true}) read.reported.erase({each.newer, as_unread});
      }
    }
    return true;
  };
  to.doubts.erase(std::remove_if(to.doubts.begin(), to.doubts.end(), settled), to.doubts.end());
}

void context::launch(const kernel& launched, queued_call& call) {
  watched_kernel& watched = kernels_[&launched];
  if (watched.written_sets != written_sets_) watch_new_reads(launched, watched);
  for (watched_read& each : watched.reads) {
    tracked_copy& used = *each.used;
    if (each.judged_at != used.siblings->time()) judge_by_siblings(launched, each, call);
    if (!can_follow_races(used, call)) continue;
    if (!is_written_constant(used)) judge_unwritten(launched, each, call);
    const queued_access made = call.stamped();
    if (const auto found =
            used.races.launch(used.copy->value().bytes(), launched, *each.read, call.after(), made))
      report(used, *found);
  }
}

// A kernel may poll a __device__ variable until the host writes it, so only constants can race.
bool context::can_follow_races(tracked_copy& of, const queued_call& call) {
  if (!of.copy->variable->constant || !can_be_judged(of) || !of.copy->value().all_seen()) return false;
  if (!call.after().is_unknown) return true;
  of.races.forget();
  if (is_written_constant(of) && !std::exchange(of.has_unseen_order, true))
    log_.add(observed_gap{observed_gap::form::order, of.copy->module->name_of(*of.copy->variable)});
  return false;
}

std::optional<hazard> context::new_hazard(tracked_copy& of, const kernel* reader, hazard::form kind) const {
  if (!of.hazards.emplace(reader, kind).second) return std::nullopt;
  hazard made;
  made.kind = kind;
  made.copy = of.copy->module->name_of(*of.copy->variable);
  if (reader != nullptr) made.kernel = reader->name;
  made.device = made.written_device = device_;
  return made;
}

void context::report(tracked_copy& of, const race& found) {
  if (is_poor_guess(*of.copy->module, *found.read)) return;
  std::optional<hazard> made = new_hazard(of, found.reader, found.kind);
  if (!made) return;
  made->certain = is_certain(*found.read) && !found.is_indexed;
  made->values = found.values;
  made->launch_stack = in_files(found.launch);
  made->write_stack = in_files(found.write);
  made->other_stack = in_files(found.other_write);
  log_.add(*made);
}

void context::judge_unwritten(const kernel& launched, const watched_read& watched, queued_call& call) {
  tracked_copy& used = *watched.used;
  const module_variable& variable = *used.copy->variable;
  const other_contexts::written_value* other = others_.find(variable.identity, device_, *this);
  if (other == nullptr) {
    if (!variable.initial.empty() || !is_certain(*watched.read)) return;
    if (!used.while_unwritten.empty()) return;
    if (const auto made = new_hazard(used, &launched, hazard::form::only_zeros))
      used.while_unwritten.push_back(log_.add(*made));
    return;
  }
  // A sibling that was written in this context is the nearer cause, and has been reported.
  if (!watched.reported.empty()) return;
  const hazard::form kind = other->device != device_ ? hazard::form::other_device
                            : other->lost            ? hazard::form::reset
                                                     : hazard::form::other_context;
  if (used.hazards.count({&launched, kind}) != 0 || is_poor_guess(*launched.module, *watched.read)) return;
  const std::string_view have = used.copy->value().bytes();
  const std::string_view want = other->value().bytes();
  for (const auto& [start, stretch] : other->value().stretches()) {
    std::optional<byte_span> field;
    const auto take_first = [&](byte_span found) { return (field = found).has_value(); };
    if (stretch.seen)
      value_pair::of(have, want, {start, stretch.end})
          .for_each_differing_field(watched.read->fields, take_first);
    std::optional<hazard> made = field ? new_hazard(used, &launched, kind) : std::nullopt;
    if (!made) continue;
    made->certain = is_certain(*watched.read);
    made->values = value_pair::of(have, want, {0, have.size()}).describe(*field);
    made->launch_stack = in_files(call.from().stack);
    made->write_stack = in_files(stretch.from.stack);
    if (kind == hazard::form::reset) made->other_stack = in_files(other->ended_by);
    made->written_device = other->device;
    log_.add(*made);
  }
}

bool context::is_written(const module_variable& variable) const {
  const auto found = sibling_sets_.find(variable.key);
  return found != sibling_sets_.end() && found->second.time() != 0;
}

bool context::has_value(const module_variable& variable) const {
  const auto found = copies_.find(&variable);
  return found != copies_.end() && found->second.copy->value().last_write() != 0;
}

// Machine code does not say which constant an indexed load reads, so a guess counts only if no other is worth
// it.
bool context::is_poor_guess(module_image& module, const kernel_read& read) const {
  if (read.certain) return false;
  return std::any_of(module.variables().begin(), module.variables().end(), [&](const auto& entry) {
    const module_variable& other = entry.second;
    return &other != read.variable && other.constant && (other.initial_hash() != 0 || has_value(other));
  });
}

void context::note_gaps(const kernel& launched, const watched_kernel& watched) {
  for (const auto& entry : launched.module->variables()) {
    const module_variable& variable = entry.second;
    const auto is_seen = [&](const watched_read& each) {
      return each.read->variable == &variable && each.read->certain;
    };
    if (!is_written(variable) || has_value(variable) ||
        std::any_of(watched.reads.begin(), watched.reads.end(), is_seen))
      continue;
    if (with_gaps_.insert(&variable).second)
      log_.add(observed_gap{observed_gap::form::read, launched.module->name_of(variable)});
  }
}

// For a copy that a kernel reads and that cannot be judged.
void context::note_if_left_to_kernels(module_image& module, const module_variable& variable) {
  if (is_written(variable) && !has_value(variable) && with_gaps_.insert(&variable).second)
    log_.add(observed_gap{observed_gap::form::left_to_kernels, module.name_of(variable)});
}

void context::note_read(tracked_copy& of) {
  of.copy->is_read = true;
  withdraw(of.while_unread);
}

// Every constant is watched, and a __device__ variable once it or a sibling is written.
void context::watch_new_reads(const kernel& launched, watched_kernel& watched) {
  const bool is_first_launch = !std::exchange(watched.written_sets, written_sets_);
  const auto is_watched = [&](const module_variable& each) { return each.constant || is_written(each); };
  const auto& variables = launched.module->variables();
  if (std::none_of(variables.begin(), variables.end(), [&](auto& each) { return is_watched(each.second); })) {
    return;
  }
  for (const kernel_read& read : launched.module->reads_of(launched.name)) {
    const auto same = [&](const watched_read& each) { return each.read == &read; };
    if (is_watched(*read.variable) && std::none_of(watched.reads.begin(), watched.reads.end(), same)) {
      watched.reads.push_back({&read, &copy_of(*launched.module, *read.variable)});
    }
  }
  if (is_first_launch) {
    for (const module_variable* each : launched.module->possible_reads_of(launched.name)) {
      if (each->constant) note_read(copy_of(*launched.module, *each));
    }
  }
  if (launched.module->lacks_ptx()) note_gaps(launched, watched);
  for (const module_variable* each : launched.module->changeable_reads_of(launched.name))
    note_if_left_to_kernels(*launched.module, *each);
}

// Scripts mostly fill a module's variable from device memory, so there a write counts even if its bytes are
// not known.
void context::add_unseen_uploads(const tracked_copy& used, std::vector<sibling_set::lag>& to) const {
  if (used.copy->value().last_write() != 0) return;
  for (const sibling_set::copy& other : used.siblings->copies()) {
    const std::optional<origin>& upload = copies_.at(other.variable).last_upload;
    const bool involves_loaded_module =
        used.copy->module->is_loaded_by_hand() || other.module->is_loaded_by_hand();
    if (upload && !other.value().all_seen() && involves_loaded_module)
      to.push_back({lag_cause::never_written, &other, {}, *upload});
  }
}

void context::judge_by_siblings(const kernel& launched, watched_read& watched, queued_call& call) {
  tracked_copy& used = *watched.used;
  const kernel_read& read = *watched.read;
  watched.judged_at = used.siblings->time();
  if (!can_be_judged(used)) return note_if_left_to_kernels(*launched.module, *read.variable);
  std::vector<sibling_set::lag> lags = used.siblings->read(*used.copy, read.fields);
  add_unseen_uploads(used, lags);
  for (const sibling_set::lag& lag : lags) {
    if (is_poor_guess(*launched.module, read)) return;
    const bool is_unread = lag.cause == lag_cause::unread_sibling;
    const auto is_alike = [&](const auto& each) { return each.second == is_unread; };
    const std::size_t alike = std::count_if(watched.reported.begin(), watched.reported.end(), is_alike);
    if (!is_worth_reporting(*used.copy, read, lag) || alike == most_newer_copies ||
        !watched.reported.emplace(lag.newer, is_unread).second)
      continue;
    const std::uint64_t entry = log_.add(describe(launched, read, lag, call.from().stack));
    if (is_unread) copies_.at(lag.newer->variable).while_unread.push_back(entry);
    // Another thread may be halfway through writing every copy.
    if (lag.from.who.thread != call.who().thread && !lag.values.first.written.empty()) {
      used.doubts.push_back({entry, &launched, lag.newer, lag.from.who, lag.values.first.offset,
                             static_cast<char>(lag.values.first.written[0])});
    }
  }
}

void context::end(stack_recorder& stacks) {
  for (const auto& [variable, each] : copies_) {
    if (is_written_constant(each))
      others_.lose(variable->identity, device_, each.copy->value(), stacks.current());
  }
}

void context::unload(const module_image& gone) {
  with_gaps_.clear();  // some of them point into the module
  for (auto each = kernels_.begin(); each != kernels_.end();) {
    each = each->first->module == &gone ? kernels_.erase(each) : std::next(each);
  }
  for (auto each = copies_.begin(); each != copies_.end();) {
    const bool leaves = each->second.copy->module == &gone;
    if (leaves) others_.remove(each->first->identity, each->second.copy->value());
    if (leaves) each->second.siblings->remove(*each->second.copy);
    each = leaves ? copies_.erase(each) : std::next(each);
  }
}

}  // namespace cuconst::tool::observer
