// Which launches are reported, how often, and when a report is taken back.
#include "tool/observer/scripted_process.hpp"

namespace cuconst::tool::observer {
namespace {

using context_test = scripted_process;

TEST_F(context_test, reports_once_and_only_kernels_that_read_the_copy) {
  file idle = b;
  idle.kernel = handle_number(7);
  call_with("cuLibraryGetKernel", &idle.kernel, b.library, "idle");
  launch(b);
  set(a, 1);
  launch(idle);
  EXPECT_EQ(sightings(), "");
  for (int step = 1; step < 4; ++step) {
    set(a, step);
    launch(b);
  }
  EXPECT_EQ(sightings(), "split 0:0>1;");
  const sighting first = read_journal(folder.path).sightings.at(0);
  EXPECT_EQ(first.kernel, "k");
  EXPECT_EQ(first.outdated.device_name, "v");
  EXPECT_NE(first.outdated.module.address, first.newer.module.address);
  EXPECT_TRUE(first.newer_has_readers);
  EXPECT_FALSE(first.write_stack.empty());
}

TEST_F(context_test, counts_a_copy_that_missed_an_upload_but_that_kernels_can_write) {
  const auto counted = [&] { return read_journal(folder.path).gaps.size(); };
  const std::string counting = ".global .align 4 .b8 v[8]; .entry k() { atom.global.add.u32 %r1, [v], 1; }";
  const file uploaded = load(counting);
  const file missed = load(counting);
  const file filled = load(counting + ".entry fill() { st.global.u32 [v], %r1; }");
  set(uploaded, 1);
  launch(uploaded);
  launch(filled);
  EXPECT_EQ(counted(), 0);
  launch(missed);
  EXPECT_EQ(counted(), 1);

  set(a, 1);
  expose(b);
  launch(b, b.address);
  EXPECT_EQ(counted(), 2);
  EXPECT_EQ(sightings(), "");
}

TEST_F(context_test, a_read_through_a_pointer_is_not_certain) {
  const file calling = load(R"(.const .align 4 .b8 v[8]; .func f() { ld.const.u32 %r1, [v]; }
    .global .u64 table[1] = {f}; .entry k() { call %rd1, (), prototype; })");
  set(a, 1);
  launch(calling);
  EXPECT_FALSE(read_journal(folder.path).sightings.at(0).certain);
}

TEST_F(context_test, a_launch_between_another_threads_two_writes_is_no_finding) {
  for (int step = 1; step < 4; ++step) {
    set(a, step);
    thread = &second_thread;
    launch(b);
    EXPECT_NE(sightings(), "") << "it must be on disk in case of a crash";
    thread = &first_thread;
    set(b, step);
    EXPECT_EQ(sightings(), "");
  }
}

TEST_F(context_test, a_late_write_excuses_nothing_if_its_thread_launched_first) {
  set(a, 1);
  thread = &second_thread;
  launch(b);
  thread = &first_thread;
  launch(a);
  set(b, 1);
  EXPECT_EQ(sightings(), "split 0:0>1;");
}

TEST_F(context_test, a_late_write_excuses_nothing_on_the_launching_thread) {
  set(a, 1);
  launch(b);
  set(b, 1);
  EXPECT_EQ(sightings(), "split 0:0>1;");
}

TEST_F(context_test, a_later_upload_to_a_sibling_counts_until_a_launch_reads_that) {
  set(a, 7);
  set(b, 1);
  launch(b);
  EXPECT_EQ(sightings(true), "") << "its own value is the later one";
  set(a, 8);
  launch(b);
  EXPECT_EQ(sightings(true), "unread 0:1>8;");
  launch(a);
  set(a, 9);
  launch(b);
  EXPECT_EQ(sightings(true), "");
}

TEST_F(context_test, zeros_are_noted_until_the_constant_is_written) {
  launch(load(".const .align 4 .b8 v[4] = {1}; .entry k() { ld.const.u32 %r1, [v]; }"));
  launch(a);
  launch(a);
  ASSERT_EQ(read_journal(folder.path).hazards.size(), 1);
  EXPECT_EQ(read_journal(folder.path).hazards[0].kind, hazard::form::only_zeros);
  set(a, 0);
  EXPECT_EQ(read_journal(folder.path).hazards.size(), 0);
}

}  // namespace
}  // namespace cuconst::tool::observer
