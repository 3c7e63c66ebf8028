// A launch costs little unless something changed: a kernel's reads are matched with the written variables
// only when there are new ones, and a read is judged again only after a write to one of its siblings.
#include "tool/observer/context.hpp"

#include <algorithm>

namespace cuconst::tool::observer {
namespace {

// One newer copy is enough for a finding, but debug information may later show that it is unrelated.
constexpr std::size_t most_newer_copies = 4;

sighting describe(const kernel& launched, const kernel_read& read, const sibling_set::lag& lag) {
  const module_variable& used = *read.variable;
  const module_variable& newer = *lag.newer->variable;
  sighting what;
  what.never_written = lag.never_written;
  what.kernel = launched.name;
  what.certain = read.certain && !read.through_pointer;
  what.constant = used.constant;
  what.outdated = launched.module->name_of(used);
  what.newer = lag.newer->module->name_of(newer);
  what.newer_has_readers = lag.newer->module->any_kernel_may_read(newer);
  what.difference = lag.difference;
  what.around = lag.around;
  if (lag.from.stack) {
    for (const std::uint64_t address : *lag.from.stack) what.write_stack.push_back(file_address_of(address));
  }
  return what;
}

// Whether the bytes that the observer has for a copy are the ones that a kernel finds there.
bool can_be_judged(const context::tracked_copy& used) {
  const module_variable& variable = *used.copy->variable;
  if (used.escaped || variable.holds_addresses) return false;
  // An address that was asked for and never copied to has gone somewhere out of sight.
  return variable.constant || !used.exposed || used.copy->value().last_write() != 0;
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

void context::write(tracked_copy& to, std::uint64_t offset, std::uint64_t size, const char* bytes,
                    const origin& from) {
  if (to.siblings->time() == 0) ++written_sets_;
  to.siblings->write(*to.copy, offset, size, bytes, from);
  if (!to.doubts.empty()) settle_doubts(to, offset, size, bytes, from.who);
}

void context::settle_doubts(tracked_copy& to, std::uint64_t offset, std::uint64_t size, const char* bytes,
                            caller who) {
  const auto settled = [&](const doubt& each) {
    if (each.offset - offset >= size) return false;
    if (each.writer == who && (bytes == nullptr || bytes[each.offset - offset] == each.wanted)) {
      log_.withdraw(each.entry);
      for (watched_read& read : kernels_[each.reader].reads) {
        if (read.used == &to) read.reported.erase(each.newer);
      }
    }
    return true;
  };
  to.doubts.erase(std::remove_if(to.doubts.begin(), to.doubts.end(), settled), to.doubts.end());
}

void context::launch(const kernel& launched, caller who) {
  if (written_sets_ == 0) return;
  watched_kernel& watched = kernels_[&launched];
  if (watched.written_sets != written_sets_) watch_new_reads(launched, watched);
  for (watched_read& read : watched.reads) {
    if (read.judged_at != read.used->siblings->time()) judge(launched, read, who);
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
bool context::has_other_filled_constant(module_image& module, const module_variable& variable) const {
  return std::any_of(module.variables().begin(), module.variables().end(), [&](const auto& entry) {
    const module_variable& other = entry.second;
    return &other != &variable && other.constant && (other.initial_hash() != 0 || has_value(other));
  });
}

void context::note_gaps(const kernel& launched, const watched_kernel& watched) {
  for (const auto& entry : launched.module->variables()) {
    const module_variable& variable = entry.second;
    const auto is_seen = [&](const watched_read& each) {
      return each.read.variable == &variable && each.read.certain;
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

void context::watch_new_reads(const kernel& launched, watched_kernel& watched) {
  watched.written_sets = written_sets_;
  const auto& variables = launched.module->variables();
  if (std::none_of(variables.begin(), variables.end(), [&](auto& each) { return is_written(each.second); })) {
    return;
  }
  for (const kernel_read& read : launched.module->reads_of(launched.name)) {
    const auto same = [&](const watched_read& each) { return each.read.variable == read.variable; };
    if (is_written(*read.variable) && std::none_of(watched.reads.begin(), watched.reads.end(), same)) {
      watched.reads.push_back({read, &copy_of(*launched.module, *read.variable)});
    }
  }
  if (launched.module->lacks_ptx()) note_gaps(launched, watched);
  for (const module_variable* each : launched.module->changeable_reads_of(launched.name))
    note_if_left_to_kernels(*launched.module, *each);
}

void context::judge(const kernel& launched, watched_read& watched, caller who) {
  tracked_copy& used = *watched.used;
  watched.judged_at = used.siblings->time();
  if (!can_be_judged(used)) return note_if_left_to_kernels(*launched.module, *watched.read.variable);
  for (const sibling_set::lag& lag : used.siblings->read(*used.copy, watched.read.fields)) {
    if (!watched.read.certain && has_other_filled_constant(*launched.module, *watched.read.variable)) return;
    if (watched.reported.size() == most_newer_copies || !watched.reported.insert(lag.newer).second) continue;
    const std::uint64_t entry = log_.add(describe(launched, watched.read, lag));
    // Another thread may be halfway through writing every copy.
    if (lag.from.who.thread != who.thread) {
      used.doubts.push_back({entry, &launched, lag.newer, lag.from.who, lag.difference.offset,
                             static_cast<char>(lag.difference.written[0])});
    }
  }
}

void context::unload(const module_image& gone) {
  with_gaps_.clear();  // some of them point into the module
  for (auto each = kernels_.begin(); each != kernels_.end();) {
    each = each->first->module == &gone ? kernels_.erase(each) : std::next(each);
  }
  for (auto each = copies_.begin(); each != copies_.end();) {
    const bool leaves = each->second.copy->module == &gone;
    if (leaves) each->second.siblings->remove(*each->second.copy);
    each = leaves ? copies_.erase(each) : std::next(each);
  }
}

}  // namespace cuconst::tool::observer
