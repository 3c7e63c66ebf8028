// The last few writes are kept with the bytes that they replaced. So the value that a launch was meant to
// read can be worked out, for just the bytes in question, and only when something is out of order.
#include "tool/observer/races.hpp"

#include <cstring>
#include <utility>

#include "tool/util/lists.hpp"

namespace cuconst::tool::observer {
namespace {

// Beyond these, the oldest is forgotten.
constexpr std::uint64_t most_written_bytes = 128 << 10;
constexpr std::size_t most_reads = 64;
constexpr std::size_t most_overwritten = 16;

void overlay(std::string& onto, byte_span span, const std::string& bytes, byte_span theirs) {
  const byte_span both = span.within(theirs);
  if (both.is_empty() || bytes.empty()) return;
  std::memcpy(&onto[both.start - span.start], &bytes[both.start - theirs.start], both.size());
}

void cut_out(byte_span cut, std::vector<byte_span>& parts) {
  for (std::size_t at = 0, count = parts.size(); at < count; ++at) {
    const byte_span before = parts[at].within({0, cut.start});
    const byte_span behind = parts[at].within({cut.end, UINT64_MAX});
    parts[at] = before.is_empty() ? behind : before;
    if (!before.is_empty() && !behind.is_empty()) parts.push_back(behind);
  }
  erase_if(parts, [](byte_span each) { return each.is_empty(); });
}

// A program may upload a whole table to change one entry, which the kernels at work do not read.
std::optional<byte_span> first_element_if_most_differ(const value_pair& values, std::uint64_t size) {
  std::optional<byte_span> first;
  std::uint64_t differing = 0;
  values.for_each_differing_element(size, [&](byte_span field) {
    if (differing++ == 0) first = field;
    return false;
  });
  std::uint64_t in_use = 0;
  for (std::uint64_t at = values.span.start / size * size; first && at < values.span.end; at += size) {
    const byte_span element = values.span.within({at, at + size});
    const auto is_set = [&](const char* value) {
      const std::string_view bytes(value + (element.start - values.span.start), element.size());
      return bytes.find_first_not_of('\0') != std::string_view::npos;
    };
    if (is_set(values.have) || is_set(values.want)) ++in_use;
  }
  return 2 * differing > in_use ? first : std::nullopt;
}

}  // namespace

// What `span` would hold if, of the recent writes, only those that pass the test had been made.
template <class Test>
std::string race_watch::value_after(std::string_view value, byte_span span, Test counts) const {
  std::string result(value.substr(span.start, span.size()));
  for (auto each = writes_.rbegin(); each != writes_.rend(); ++each)
    overlay(result, span, each->replaced, each->span);
  for (const recent_write& each : writes_) {
    if (counts(each)) overlay(result, span, each.bytes, each.span);
  }
  return result;
}

std::optional<race> race_watch::compare(hazard::form kind, const pending_read& read, const value_pair& values,
                                        bool may_be_indexed) const {
  const fields_read& fields = read.read->fields;
  std::optional<byte_span> field;
  values.for_each_differing_known_field(fields, [&](byte_span found) { return (field = found).has_value(); });
  const bool is_indexed = !field && may_be_indexed && fields.anywhere != 0;
  if (is_indexed) field = first_element_if_most_differ(values, fields.anywhere);
  if (!field) return std::nullopt;
  return race{kind, read.reader, read.read, is_indexed, values.describe(*field), read.from.stack, {}, {}};
}

// Streams often share an array of which each has a part. Which part a kernel indexes cannot be seen, so it is
// taken to be the one that was last written for it.
bool race_watch::is_same_part(const pending_read& read, byte_span written, std::uint64_t size) const {
  if (written.size() == size || written == read.own_part) return true;
  return !has_parts_ && !read.own_part.is_empty() && read.own_part.size() != size;
}

void race_watch::find_own_write(pending_read& read, const clock& after) const {
  for (auto each = writes_.rbegin(); each != writes_.rend(); ++each) {
    if (has_parts_ ? !each->at.is_on_stream_of(read.at) : !after.comes_after(each->at)) continue;
    read.own_part = each->span;
    read.own_write = each->from.stack;
    return;
  }
}

void race_watch::note_replaced(byte_span span, const char* bytes, const clock& after, const origin& from) {
  erase_if(overwritten_,
           [&](const overwritten_write& each) { return each.from.who.thread == from.who.thread; });
  bool is_last = true;
  for (auto each = writes_.rbegin(); each != writes_.rend(); ++each) {
    const byte_span both = span.within(each->span);
    if (both.is_empty()) continue;
    const char* theirs = &each->bytes[both.start - each->span.start];
    const auto differs = [&] {
      return std::memcmp(theirs, bytes + (both.start - span.start), both.size()) != 0;
    };
    if (std::exchange(is_last, false) && !each->was_read && each->from.who.thread != from.who.thread &&
        differs()) {
      if (overwritten_.size() == most_overwritten) overwritten_.erase(overwritten_.begin());
      overwritten_.push_back({each->from, both, {theirs, both.size()}, from.stack, from.who.launches != 0});
    }
    if (after.comes_after(each->at)) {
      each->followers.set(version_ - each->version);
    } else if (differs()) {
      each->rival = from.stack;
    }
  }
}

std::vector<race> race_watch::write(std::string_view value, byte_span span, const char* bytes,
                                    const clock& after, const queued_access& made) {
  const std::string_view replaced = value.substr(span.start, span.size());
  const bool changes = replaced != std::string_view(bytes, span.size());
  has_parts_ |= span.start != 0;
  erase_if(reads_, [&](const pending_read& each) {
    return each.at.is_done() || each.version + writes_.size() < version_;
  });
  std::vector<race> races;
  for (const pending_read& read : reads_) {
    if ((!changes && last_change_ <= read.version) || after.comes_after(read.at)) continue;
    const std::string meant =
        value_after(value, span, [&](auto& each) { return each.version <= read.version; });
    std::optional<race> found = compare(hazard::form::race_with_launch, read, {span, meant.data(), bytes},
                                        is_same_part(read, span, value.size()));
    if (!found) continue;
    found->write = made.from.stack;
    found->other_write = read.own_write;
    races.push_back(std::move(*found));
  }
  // While all the recent writes have the same bytes, none can be the rival of another.
  if (changes || has_recent_change() || !overwritten_.empty()) note_replaced(span, bytes, after, made.from);

  writes_.push_back({made, ++version_, span, {bytes, span.size()}, std::string(changes ? replaced : "")});
  if (changes) last_change_ = version_;
  for (kept_bytes_ += span.size(); writes_.size() > most_writes || kept_bytes_ > most_written_bytes;) {
    kept_bytes_ -= writes_.front().span.size();
    writes_.pop_front();
  }
  return races;
}

std::optional<race> race_watch::race_with_writes(std::string_view value, const pending_read& read,
                                                 const clock& after) {
  if (!has_recent_change()) return std::nullopt;
  const auto is_in_order = [&](const recent_write& each) { return after.comes_after(each.at); };
  for (const recent_write& each : writes_) {
    if (is_in_order(each)) continue;
    const bool may_be_indexed = is_same_part(read, each.span, value.size());
    if (!may_be_indexed && read.read->fields.at.empty()) continue;
    const std::string meant = value_after(value, each.span, is_in_order);
    std::optional<race> found = compare(hazard::form::race_with_launch, read,
                                        {each.span, meant.data(), each.bytes.data()}, may_be_indexed);
    if (!found) continue;
    found->write = each.from.stack;
    found->other_write = read.own_write;
    return found;
  }
  return std::nullopt;
}

// The parts of a write that may still be there for a launch: those that no write between the two replaces.
// If it is in no order with the launch, race_with_writes has judged that, and any follower counts.
std::vector<byte_span> race_watch::parts_left(std::size_t index, const clock& after) const {
  const recent_write& first = writes_[index];
  std::vector<byte_span> parts{first.span};
  for (std::size_t later = index + 1; later < writes_.size() && !parts.empty(); ++later) {
    const bool is_between = after.comes_after(writes_[later].at) || !after.comes_after(first.at);
    if (first.followers[later - index - 1] && is_between) cut_out(writes_[later].span, parts);
  }
  return parts;
}

std::optional<race> race_watch::race_between_writes(std::string_view value, const pending_read& read,
                                                    const clock& after) const {
  if (!has_recent_change()) return std::nullopt;
  for (std::size_t index = 0; index < writes_.size(); ++index) {
    const recent_write& each = writes_[index];
    if (!each.rival) continue;
    for (const byte_span part : parts_left(index, after)) {
      const value_pair values{part, &each.bytes[part.start - each.span.start], value.data() + part.start};
      std::optional<race> found = compare(hazard::form::race_between_writes, read, values, true);
      if (!found) continue;
      found->write = each.rival;
      found->other_write = each.from.stack;
      return found;
    }
  }
  return std::nullopt;
}

// One thread may also set a default, and have another replace it. That is in different code, and either
// happens once or comes from a thread that launches nothing itself.
std::optional<race> race_watch::race_between_calls(std::string_view value, const pending_read& read) {
  const auto lost = std::find_if(
      overwritten_.begin(), overwritten_.end(),
      [&](const overwritten_write& each) { return each.from.who.thread == read.from.who.thread; });
  if (lost == overwritten_.end()) return std::nullopt;
  const overwritten_write own = std::move(*lost);
  overwritten_.erase(lost);
  const value_pair values{own.span, own.bytes.data(), value.data() + own.span.start};
  std::optional<race> found = compare(hazard::form::race_between_calls, read, values, true);
  if (!found || own.from.who.launches != read.from.who.launches) return std::nullopt;
  found->write = own.rival;
  found->other_write = own.from.stack;
  const bool is_same_code = *own.rival == *own.from.stack;
  const bool is_repeated = std::exchange(was_overwritten_before_, true) && own.is_rival_a_launcher;
  return is_repeated || is_same_code ? found : std::nullopt;
}

std::optional<race> race_watch::launch(std::string_view value, const kernel& reader, const kernel_read& read,
                                       const clock& after, const queued_access& made) {
  pending_read now{made, version_, &reader, &read};
  find_own_write(now, after);
  std::optional<race> found = race_with_writes(value, now, after);
  if (!found) found = race_between_writes(value, now, after);
  if (!found) found = race_between_calls(value, now);
  for (auto each = writes_.rbegin(); each != writes_.rend() && !each->was_read; ++each) each->was_read = true;

  // Of a stream's launches of one kernel with one value, the last meets every write that any does.
  erase_if(reads_, [&](const pending_read& each) {
    return each.at.is_done() ||
           (each.read == &read && each.at.is_on_stream_of(made.at) && last_change_ <= each.version);
  });
  if (reads_.size() == most_reads) reads_.erase(reads_.begin());
  reads_.push_back(std::move(now));
  return found;
}

void race_watch::forget() {
  writes_.clear();
  kept_bytes_ = 0;
  reads_.clear();
  overwritten_.clear();
}

}  // namespace cuconst::tool::observer
