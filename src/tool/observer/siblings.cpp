// Equal bytes can be chance, so two copies count as in step only when they are equal throughout, and both
// were written since they were last in step or were first used with different values. A copy that was written
// again after that has an upload of its own, and is stale only if the sibling got that same upload.
//
// Where that finds nothing, each field is judged by itself. It is stale if the two had one value there and
// only the sibling has moved on. But a kernel that finds more fields different on purpose than stale has a
// table of its own, in which those few were equal by chance.
#include "tool/observer/siblings.hpp"

#include <algorithm>

#include "tool/observer/fields.hpp"

namespace cuconst::tool::observer {
namespace {

template <class Visit>
void for_each_differing_field(const contents& used, const contents& other, const fields_read& fields,
                              byte_span within, Visit visit) {
  value_pair::of(used.bytes(), other.bytes(), within).for_each_differing_field(fields, visit);
}

// The two must differ in `field`, and the newer one must have been written there.
sibling_set::lag lag_in(byte_span field, const contents& used, const sibling_set::copy& newer) {
  return {used.last_write() == 0 ? lag_cause::never_written : lag_cause::missed_write, &newer,
          value_pair::of(used.bytes(), newer.value().bytes(), {0, used.bytes().size()}).describe(field),
          newer.value().first_ending_after(field.start)->second.from};
}

bool has_own_value(const contents& used, const contents& other, std::uint64_t since) {
  if (used.last_write() <= since) return false;
  return std::any_of(used.stretches().begin(), used.stretches().end(), [&](const auto& entry) {
    const auto& [start, stretch] = entry;
    if (stretch.time <= since) return false;
    const auto twin = other.stretches().find(start);
    const std::uint64_t size = stretch.end - start;
    return twin == other.stretches().end() || twin->second.end != stretch.end || !twin->second.seen ||
           !stretch.seen || used.bytes().substr(start, size) != other.bytes().substr(start, size);
  });
}

// The first field that `newer` was given after `since` and that `used` lacks.
std::optional<sibling_set::lag> missed_bytes(const contents& used, const sibling_set::copy& newer,
                                             std::uint64_t since, const fields_read& fields) {
  std::optional<sibling_set::lag> found;
  for (const auto& [start, stretch] : newer.value().stretches()) {
    if (found || stretch.time <= since || !stretch.seen) continue;
    const bool used_is_newer = used.last_write() > stretch.time;
    for_each_differing_field(used, newer.value(), fields, {start, stretch.end}, [&](byte_span field) {
      found = lag_in(field, used, newer);
      // A later, shorter upload shows that this file uses only that much of a buffer.
      if (used_is_newer && used.time_of(found->values.first.offset) == 0) found.reset();
      return true;
    });
  }
  return found;
}

}  // namespace

sibling_set::copy& sibling_set::add(std::uint64_t size, std::string_view initial) {
  copy& added = copies_.emplace_back(size, initial);
  added.bonds_.resize(copies_.size() - 1);
  return added;
}

void sibling_set::remove(const copy& gone) {
  const std::size_t index = gone.bonds_.size();
  copies_.remove_if([&](const copy& each) { return &each == &gone; });
  for (copy& each : copies_) {
    if (each.bonds_.size() > index) each.bonds_.erase(each.bonds_.begin() + std::ptrdiff_t(index));
  }
}

sibling_set::copy::bond& sibling_set::bond_of(copy& one, copy& other) {
  return one.bonds_.size() > other.bonds_.size() ? one.bonds_[other.bonds_.size()]
                                                 : other.bonds_[one.bonds_.size()];
}

agreement& sibling_set::agreement_of(copy& one, copy& other) {
  copy::bond& bond = bond_of(one, other);
  return one.bonds_.size() > other.bonds_.size() ? bond.of_younger : bond.of_older;
}

// That takes time and memory for each byte of each pair.
bool sibling_set::follows_fields() const {
  constexpr std::uint64_t most_bytes = 1 << 20;
  return copies_.size() * copies_.front().value_.bytes().size() <= most_bytes;
}

void sibling_set::write(copy& to, std::uint64_t offset, std::uint64_t size, const char* bytes,
                        const origin& from) {
  to.value_.write(offset, size, bytes, ++time_, from);
  const bool by_field = follows_fields();
  for (copy& other : copies_) {
    if (&other == &to || other.value_.last_write() == 0) continue;
    copy::bond& bond = bond_of(to, other);
    if (other.value_.same_as(to.value_) && other.value_.last_write() > bond.since) {
      bond = {true, time_};
    } else if (!bond.in_step && by_field) {
      agreement::note_write(to.value_, agreement_of(to, other), other.value_, agreement_of(other, to), offset,
                            size, bond.since);
    } else if (!bond.in_step) {
      bond = {false, bond.since};
    }
  }
}

std::optional<sibling_set::lag> sibling_set::missed_field(copy& used, copy& other,
                                                          const fields_read& fields) const {
  const contents& have = used.value_;
  const contents& want = other.value_;
  const copy::bond& bond = bond_of(used, other);
  // With an index, a kernel may read only the part of a buffer that its own file has just filled.
  const bool may_be_own_buffer =
      fields.anywhere != 0 && (bond.in_step || have.last_write() > want.last_write());
  if (!follows_fields() || may_be_own_buffer || !have.all_seen() || !want.all_seen()) return std::nullopt;
  const auto is_stale = [&](byte_span field) {
    const std::uint64_t written = std::max(have.time_of(field.start), have.time_of(field.end - 1));
    if (written == 0 || want.time_of(field.start) < written) return false;
    return bond.in_step ? written <= bond.since
                        : agreement_of(used, other).covers(field.start, field.end - field.start);
  };
  std::optional<byte_span> first;
  std::int64_t surplus = 0;
  for_each_differing_field(have, want, fields, {0, have.bytes().size()}, [&](byte_span field) {
    const bool stale = is_stale(field);
    surplus += stale ? 1 : -1;
    if (stale && !first) first = field;
    return false;
  });
  return first && surplus >= 0 ? std::optional(lag_in(*first, have, other)) : std::nullopt;
}

std::vector<sibling_set::lag> sibling_set::read(copy& used, const fields_read& fields) {
  std::vector<lag> lags;
  for (copy& other : copies_) {
    if (&other == &used || other.value_.last_write() == 0) continue;
    copy::bond& bond = bond_of(used, other);
    if (other.value_.same_as(used.value_)) {
      if (bond.in_step) bond.since = time_;
      continue;
    }
    const bool are_apart = used.value_.last_write() != 0 && !bond.in_step;
    if (are_apart && bond.since == 0 && used.value_.all_seen() && other.value_.all_seen()) bond.since = time_;
    const bool is_as_a_whole = !are_apart && !has_own_value(used.value_, other.value_, bond.since);
    std::optional<lag> found = is_as_a_whole ? missed_bytes(used.value_, other, bond.since, fields)
                                             : missed_field(used, other, fields);
    if (!found && !other.is_read && used.value_.last_write() != 0 && used.value_.all_seen()) {
      found = missed_bytes(used.value_, other, used.value_.last_write(), fields);
      if (found) found->cause = lag_cause::unread_sibling;
    }
    if (found) lags.push_back(std::move(*found));
  }
  return lags;
}

// The inner loop of `agreement` has no branch, so that the compiler does many bytes at once.
namespace {

constexpr std::uint8_t equal_at_once = 1;
constexpr std::uint8_t equal_after_next = 2;
constexpr std::uint8_t next_has_come = 4;

}  // namespace

void agreement::note_write(const contents& written, agreement& of_written, const contents& other,
                           agreement& of_other, std::uint64_t offset, std::uint64_t size,
                           std::uint64_t apart_since) {
  of_written.marks_.resize(written.bytes().size());
  of_other.marks_.resize(written.bytes().size());
  std::uint8_t* const own = of_written.marks_.data();
  std::uint8_t* const theirs = of_other.marks_.data();
  const char* const own_bytes = written.bytes().data();
  const char* const their_bytes = other.bytes().data();
  const bool was_seen = written.first_ending_after(offset)->second.seen;
  std::fill_n(own + offset, size, 0);
  for (auto each = other.first_ending_after(offset);
       each != other.stretches().end() && each->first < offset + size; ++each) {
    if (!was_seen || !each->second.seen) continue;
    const bool may_meet = each->second.time > apart_since;
    const std::uint64_t end = std::min(offset + size, each->second.end);
    for (std::uint64_t at = std::max(offset, each->first); at < end; ++at) {
      const std::uint8_t before = theirs[at];
      const bool equal = own_bytes[at] == their_bytes[at];
      const bool had_met = (before & (equal_at_once | equal_after_next)) != 0;
      const bool is_next = (before & next_has_come) == 0;
      own[at] = (equal & (may_meet | had_met)) * equal_at_once;
      theirs[at] = before | next_has_come | (equal & may_meet & is_next) * equal_after_next;
    }
  }
}

bool agreement::covers(std::uint64_t offset, std::uint64_t size) const {
  if (marks_.empty()) return false;
  std::uint8_t in_all = equal_at_once | equal_after_next;
  for (std::uint64_t at = offset; at < offset + size; ++at) in_all &= marks_[at];
  return in_all != 0;
}

}  // namespace cuconst::tool::observer
