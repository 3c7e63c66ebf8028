// Compares two values of a variable in the fields that a kernel reads.
#pragma once

#include <algorithm>
#include <string_view>

#include "tool/device/device_variable.hpp"
#include "tool/run/journal.hpp"

namespace cuconst::tool::observer {

struct byte_span {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - start; }
  bool is_empty() const { return start >= end; }
  byte_span within(byte_span other) const { return {std::max(start, other.start), std::min(end, other.end)}; }
  bool operator==(byte_span other) const { return start == other.start && end == other.end; }
};

// Two values of one span of a variable.
struct value_pair {
  byte_span span;
  const char* have;
  const char* want;

  // Of two whole values.
  static value_pair of(std::string_view have, std::string_view want, byte_span span) {
    return {span, have.data() + span.start, want.data() + span.start};
  }

  // `part.end` if there is none.
  std::uint64_t first_difference(byte_span part) const {
    const std::uint64_t skipped = part.start - span.start;
    return span.start +
           (std::mismatch(have + skipped, have + skipped + part.size(), want + skipped).first - have);
  }

  // These call `visit` for the part in `span` of each field in which the two differ, until it returns true.
  template <class Visit>
  void for_each_differing_element(std::uint64_t size, Visit visit) const {
    for (std::uint64_t at = span.start; (at = first_difference({at, span.end})) != span.end;) {
      const byte_span field = span.within({at / size * size, at / size * size + size});
      if (visit(field)) return;
      at = field.end;
    }
  }
  template <class Visit>
  void for_each_differing_known_field(const fields_read& fields, Visit visit) const {
    constexpr std::uint64_t widest_load = 16;
    auto each = fields.at.lower_bound({span.start - std::min(span.start, widest_load), 0});
    for (; each != fields.at.end() && each->first < span.end; ++each) {
      const byte_span field = span.within({each->first, each->first + each->second});
      if (!field.is_empty() && first_difference(field) != field.end && visit(field)) return;
    }
  }
  template <class Visit>
  void for_each_differing_field(const fields_read& fields, Visit visit) const {
    if (fields.anywhere != 0) return for_each_differing_element(fields.anywhere, visit);
    for_each_differing_known_field(fields, visit);
  }

  // The two must differ in `field`.
  differing_bytes describe(byte_span field) const {
    constexpr std::uint64_t shown = 8;
    const auto excerpt = [&](byte_span part) {
      const std::uint64_t first = part.start - span.start;
      return difference{
          part.start, {have + first, have + first + part.size()}, {want + first, want + first + part.size()}};
    };
    const std::uint64_t at = first_difference(field);
    std::uint64_t end = std::min(field.end, at + shown);
    while (have[end - 1 - span.start] == want[end - 1 - span.start]) --end;
    return {excerpt({at, end}), excerpt(span.within({at - std::min(at, shown), at + shown}))};
  }
};

}  // namespace cuconst::tool::observer
