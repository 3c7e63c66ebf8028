// The two rules, on sequences of writes and reads.
#include "tool/observer/siblings.hpp"

#include <gtest/gtest.h>

#include <sstream>

namespace cuconst::tool::observer {
namespace {

// Plays steps on the copies a, b and c of a variable that starts as "0000". `a=12` writes bytes from the
// start, `a=..3` from an offset, and `a=??` unseen ones. `a` reads, and `-a` unloads. Returns what the reads
// found.
std::string found_in(const std::string& script, const fields_read& fields = {{}, 4}) {
  sibling_set siblings;
  std::map<char, sibling_set::copy*> copies;
  for (const char name : {'a', 'b', 'c'}) copies[name] = &siblings.add(4, "0000");
  std::string found;
  std::istringstream steps(script);
  for (std::string step; steps >> step;) {
    if (step[0] == '-') {
      siblings.remove(*copies.at(step[1]));
    } else if (step.size() > 1) {
      const std::size_t at = step.find_first_not_of('.', 2);
      siblings.write(*copies.at(step[0]), at - 2, step.size() - at, step[at] == '?' ? nullptr : &step[at],
                     {});
    } else {
      for (const sibling_set::lag& lag : siblings.read(*copies.at(step[0]), fields)) {
        if (lag.cause == lag_cause::unread_sibling) continue;
        const difference& bytes = lag.values.first;
        found += step + " " + std::string(lag.cause == lag_cause::never_written ? "split" : "stale") + " " +
                 std::to_string(bytes.offset) + ":" + std::string(bytes.read.begin(), bytes.read.end()) +
                 ">" + std::string(bytes.written.begin(), bytes.written.end()) + ";";
      }
    }
  }
  return found;
}

TEST(siblings, a_copy_that_was_never_written_is_split) {
  EXPECT_EQ(found_in("a=0120 a b"), "b split 1:00>12;");
  EXPECT_EQ(found_in("a=...5 b"), "b split 3:0>5;");
  EXPECT_EQ(found_in("a=?? a=..7 b"), "b split 2:0>7;");
}

TEST(siblings, a_copy_that_missed_a_write_is_stale) {
  EXPECT_EQ(found_in("a=1111 b=1111 a=1121 a b"), "b stale 2:1>2;");
  EXPECT_EQ(found_in("b=1111 a=1111 b=1111 a=1111 b=2111 a"), "a stale 0:1>2;");
  EXPECT_EQ(found_in("a=1111 b=1111 b a=1111 b a=1111 b a=2111 b"), "b stale 0:1>2;");
  EXPECT_EQ(found_in("a=1 b=1 a=.2 b"), "b stale 1:0>2;");
}

TEST(siblings, staleness_needs_only_the_latest_agreement) {
  EXPECT_EQ(found_in("a=1111 b=2222 a b a=3333 b=3333 a=4333 b"), "b stale 0:3>4;");
  EXPECT_EQ(found_in("a=1111 b=1111 b=1111 b a=2111 b"), "b stale 0:1>2;");
  EXPECT_EQ(found_in("a=???? b=1111 b a=1111 a=2 b"), "b stale 0:1>2;");
  EXPECT_EQ(found_in("a=???? b=???? a=1111 b=1111 a=2 b"), "b stale 0:1>2;");
}

TEST(siblings, a_shared_update_of_one_part_does_not_hide_another) {
  EXPECT_EQ(found_in("a=1111 b=1111 a=2 a=...3 b=...3 b"), "b stale 0:1>2;");
}

TEST(siblings, equal_bytes_are_never_outdated) {
  EXPECT_EQ(found_in("b a=0000 b"), "");
  EXPECT_EQ(found_in("a=1111 b=1111 a=2222 b=2222 a b"), "");
  EXPECT_EQ(found_in("a=1111 b=1111 a=2222 a a=1111 b"), "");
}

TEST(siblings, copies_that_always_differed_are_separate) {
  EXPECT_EQ(found_in("a=1111 b=1112 a b a=3111 a b"), "");
  EXPECT_EQ(found_in("b=3333 a=2222 a b a=3333 a b a=4444 a b"), "");
}

TEST(siblings, a_buffer_that_is_rewritten_before_each_launch_is_not_stale) {
  EXPECT_EQ(found_in("a=1111 a b=1111 b a=2222 a b=3333 b a=4444 b"), "");
  EXPECT_EQ(found_in("b=1111 a=1111 a b b=1111 a=2222 a b"), "");
  EXPECT_EQ(found_in("a=1111 a b=1111 b a=2222 a b=22 b"), "");
  EXPECT_EQ(found_in("a=11 a b=11 b a=22 a=..33 a b=22 b"), "");
}

TEST(siblings, unseen_bytes_are_never_wrong) {
  EXPECT_EQ(found_in("a=???? b"), "");
  EXPECT_EQ(found_in("a=1111 b=? b"), "");
  EXPECT_EQ(found_in("a=1111 b=1111 a=2222 b=???? b a"), "");
  EXPECT_EQ(found_in("a=1111 b=1111 a=.2 a=???? b"), "");
  EXPECT_EQ(found_in("a=1111 b=1111 a=???? b=1111 b=2222 a"), "");
}

// Each of these bytes is a field that the kernel reads.
fields_read bytes_at(std::initializer_list<std::uint64_t> offsets) {
  fields_read fields;
  for (const std::uint64_t offset : offsets) fields.at.emplace(offset, 1);
  return fields;
}

TEST(siblings, only_the_fields_that_are_read_count) {
  EXPECT_EQ(found_in("a=1111 b=1111 a=1211 b", bytes_at({0, 2})), "");
  EXPECT_EQ(found_in("a=1111 b=1111 a=1231 b", bytes_at({0, 2})), "b stale 2:1>3;");
  EXPECT_EQ(found_in("a=0100 b", bytes_at({0})), "");
}

TEST(siblings, a_field_goes_stale_though_the_copies_were_never_equal) {
  const fields_read both = bytes_at({0, 1});
  EXPECT_EQ(found_in("a=10 b=11 a b a=41 b", both), "b stale 0:1>4;");
  EXPECT_EQ(found_in("b=11 a=10 a=40 a=50 b", both), "b stale 0:1>5;");
  EXPECT_EQ(found_in("a=10 b=11 a b a=20 b=21 a b a=40 b", both), "b stale 0:2>4;");
  EXPECT_EQ(found_in("a=10 b=11 a b a=12 a b a=43 b", bytes_at({0})), "b stale 0:1>4;");
  EXPECT_EQ(found_in("a=11 b=11 b=.5 a=4 b", bytes_at({0})), "b stale 0:1>4;");
  EXPECT_EQ(found_in("a=1110 b=1111 a=2220 b", {{}, 1}), "b stale 0:1>2;");
}

TEST(siblings, fields_that_are_equal_by_chance_do_not) {
  const fields_read both = bytes_at({0, 1});
  EXPECT_EQ(found_in("a=10 b=11 a b a=12 a b", both), "");
  EXPECT_EQ(found_in("a=10 b=11 a=40 b=31 b", both), "");
  EXPECT_EQ(found_in("a=10 b=31 a b a=30 a b a=40 b", both), "");
  EXPECT_EQ(found_in("a=1234 b=1567 a=8999 b", {{}, 1}), "");
  EXPECT_EQ(found_in("a=10 b=20 a=13 b", {{{0, 2}}, 0}), "");  // only half of one number was equal
  EXPECT_EQ(found_in("a=1111 a b=1111 b a=2222 a b=33 b", {{}, 1}), "");
}

TEST(siblings, each_pair_has_its_own_history) {
  EXPECT_EQ(found_in("a=9999 b=1111 c=1111 a b c a=8888 c=2111 b"), "b stale 0:1>2;");
  EXPECT_EQ(found_in("a=9999 b=1111 c=1111 a b c -a c=2111 b"), "b stale 0:1>2;");
  EXPECT_EQ(found_in("a=1111 -a b"), "");
}

}  // namespace
}  // namespace cuconst::tool::observer
