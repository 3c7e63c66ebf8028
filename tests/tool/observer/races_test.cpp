// What orders a write and a launch, and what does not.
#include <malloc.h>

#include <filesystem>

#include "e2e/run/generated/programs.hpp"
#include "tool/observer/scripted_process.hpp"

namespace cuconst::tool::observer {
namespace {

class races_test : public scripted_process {
 protected:
  handle new_stream(unsigned flags = CU_STREAM_NON_BLOCKING) {
    const handle made = handle_number(++streams_);
    call_with("cuStreamCreate", &made, flags);
    return made;
  }
  void put(handle stream, const file& to, std::vector<int> values, std::uint64_t first = 0) {
    call_with("cuMemcpyHtoDAsync_v2", to.address + 4 * first, values.data(), 4 * values.size(), stream);
  }
  // A thread's usual step.
  void use(handle stream, int value) {
    put(stream, a, {value});
    launch_on(stream, a);
  }
  file load_table() {
    return load(R"(.const .align 4 .b8 v[16]; .entry k() {
      mov.u64 %rd1, v; add.s64 %rd3, %rd1, %rd2; ld.const.u32 %r1, [%rd3]; ret; })");
  }

 private:
  std::uint64_t streams_ = 0x1000000;

 protected:
  const handle left = new_stream();
  const handle right = new_stream();
  const handle event = handle_number(0x700);
};

TEST_F(races_test, a_write_after_a_launch_that_may_not_have_run) {
  use(left, 1);
  use(right, 2);
  EXPECT_EQ(hazards(), "launch 0:1>2;");
  const hazard found = read_journal(folder.path).hazards.at(0);
  EXPECT_TRUE(found.certain);
  EXPECT_FALSE(found.launch_stack.empty() || found.write_stack.empty() || found.other_stack.empty());
}

TEST_F(races_test, a_launch_after_a_write_that_may_not_have_run) {
  put(left, a, {0, 3});
  launch_on(right, a);
  EXPECT_EQ(hazards(), "launch 4:0>3;");
}

TEST_F(races_test, two_writes_in_no_order) {
  put(left, a, {1});
  put(right, a, {2});
  call_with("cuCtxSynchronize", 0);
  launch(a);
  EXPECT_EQ(hazards(), "writes 0:1>2;");
}

TEST_F(races_test, a_query_or_a_time_that_succeeds_has_waited) {
  use(left, 1);
  call_with("cuStreamQuery", left);
  use(right, 2);
  call_with("cuEventRecord", event, right);
  call_with("cuEventQuery", event);
  use(left, 3);
  call_with("cuEventRecord", event, left);
  call_with("cuEventElapsedTime_v2", 0, 0x701, event);
  use(right, 4);
  call_with("cuMemFree_v2", 0x900000);
  use(left, 5);
  EXPECT_EQ(hazards(), "");
}

TEST_F(races_test, a_copy_to_pinned_memory_does_not_wait) {
  int result = 0;
  int* pinned = &result;
  call_with("cuMemHostAlloc", &pinned, sizeof result);
  use(left, 1);
  call_with("cuMemcpyDtoHAsync_v2", pinned, 0x900000, 4, left);
  use(right, 2);
  EXPECT_EQ(hazards(), "launch 0:1>2;");
}

TEST_F(races_test, a_wait_does_not_cover_what_another_thread_queues_meanwhile) {
  first_thread.began_at = process.order.now();
  thread = &second_thread;
  use(left, 1);
  thread = &first_thread;
  call_with("cuCtxSynchronize", 0);
  use(right, 2);
  EXPECT_EQ(hazards(), "launch 0:1>2;");
}

TEST_F(races_test, a_destroyed_streams_work_goes_on) {
  use(left, 1);
  call_with("cuStreamDestroy_v2", left);
  call_with("cuStreamCreate", &left, CU_STREAM_NON_BLOCKING);
  use(left, 2);
  EXPECT_EQ(hazards(), "launch 0:1>2;");
}

TEST_F(races_test, null_is_each_threads_own_stream_in_the_per_thread_forms) {
  int value = 1;
  call_with("cuMemcpyHtoDAsync_v2_ptsz", a.address, &value, 4, 0);
  launch_on(CU_STREAM_PER_THREAD, a);
  EXPECT_EQ(hazards(), "");
  thread = &second_thread;
  call_with("cuMemcpyHtoDAsync_v2_ptsz", a.address, &++value, 4, 0);
  EXPECT_EQ(hazards(), "launch 0:1>2;");
}

TEST_F(races_test, a_host_function_or_a_written_word_may_tell_the_host) {
  use(left, 1);
  call_with("cuLaunchHostFunc", left);
  use(right, 2);
  call_with("cuStreamWriteValue32_v2", right, 0x900000, 1);
  use(left, 3);
  EXPECT_EQ(hazards(), "");
  use(right, 4);
  EXPECT_EQ(hazards(), "launch 0:3>4;");
}

TEST_F(races_test, a_wait_for_a_word_leaves_the_order_unknown_until_the_host_waits) {
  set(a, 1);
  call_with("cuStreamWaitValue32_v2", left);
  use(left, 2);
  use(right, 3);
  EXPECT_EQ(hazards(), "");
  EXPECT_EQ(read_journal(folder.path).gaps.at(0).unseen, observed_gap::form::order);
  call_with("cuStreamSynchronize", left);
  use(left, 4);
  use(right, 5);
  EXPECT_EQ(hazards(), "launch 0:4>5;");
}

TEST_F(races_test, a_kernel_may_poll_a_device_variable) {
  const file flag = load(".global .align 4 .b8 v[8]; .entry k() { ld.volatile.global.u32 %r1, [v]; }");
  set(flag, 0);
  launch_on(left, flag);
  put(right, flag, {1});
  EXPECT_EQ(hazards(), "");
}

TEST_F(races_test, streams_may_each_have_their_part_of_a_table) {
  const file table = load_table();
  put(left, table, {9, 9, 9, 9});
  call_with("cuStreamSynchronize", left);
  for (int step = 1; step < 4; ++step) {
    put(right, table, {step, step}, 2);
    launch_on(right, table);
    put(left, table, {step, step});
    launch_on(left, table);
  }
  EXPECT_EQ(hazards(), "");
  put(right, table, {7, 7});
  EXPECT_EQ(hazards(), "launch 0:1>7;");
  EXPECT_FALSE(read_journal(folder.path).hazards.at(0).certain);
}

TEST_F(races_test, a_whole_table_races_only_if_most_of_it_changes) {
  const file table = load_table();
  put(left, table, {1, 2, 3, 0});
  launch_on(left, table);
  put(right, table, {1, 2, 3, 4});
  EXPECT_EQ(hazards(), "");
  put(right, table, {5, 6, 7, 4});
  EXPECT_EQ(hazards(), "launch 0:1>5;");
}

TEST_F(races_test, another_threads_write_between_a_write_and_its_launch) {
  const auto overtake = [&](int own, int other) {
    set(a, own);
    thread = &second_thread;
    set(a, other);
    launch(a);
    thread = &first_thread;
    launch(a);
  };
  overtake(1, 2);
  EXPECT_EQ(hazards(), "") << "once, it may be a default that another thread was meant to replace";
  overtake(3, 3);
  EXPECT_EQ(hazards(), "");
  overtake(4, 5);
  EXPECT_EQ(hazards(), "calls 0:4>5;");
}

TEST_F(races_test, a_thread_that_launches_nothing_sets_the_value_for_another) {
  for (int round = 1; round < 4; ++round) {
    set(a, 0);
    thread = &second_thread;
    set(a, round);
    thread = &first_thread;
    launch(a);
  }
  EXPECT_EQ(hazards(), "");
}

TEST_F(races_test, threads_that_run_the_same_code_are_found_at_once) {
  for (thread_state* each : {&first_thread, &second_thread}) {
    thread = each;
    set(a, static_cast<int>(each->who.thread));
  }
  thread = &first_thread;
  launch(a);
  EXPECT_EQ(hazards(), "calls 0:1>2;");
}

TEST_F(races_test, memory_stays_flat_with_ever_new_streams_threads_and_events) {
  std::size_t settled = 0;
  set(a, 1);
  for (int step = -700; step < 1500; ++step) {
    if (step == 0) settled = mallinfo2().uordblks;
    ++first_thread.who.thread;
    const handle stream = new_stream();
    use(stream, 1);
    launch_on(CU_STREAM_PER_THREAD, a);
    call_with("cuEventRecord", stream, stream);
    call_with("cuEventDestroy_v2", stream);
    call_with("cuStreamDestroy_v2", stream);
  }
  EXPECT_LT(mallinfo2().uordblks, settled + 100'000);
  EXPECT_EQ(hazards(), "");
}

class generated_programs : public races_test {
 protected:
  void play(const generated::call& made, const std::array<file, 2>& kernels) {
    using generated::action;
    thread = made.thread == 0 ? &first_thread : &second_thread;
    const handle stream = streams.at(made.stream);
    const std::uint64_t to = kernels[0].address + std::uint64_t{4} * made.number;
    const handle its_event = handle_number(0x700 + made.number);
    int result = 0;
    if (made.stream >= generated::trunk && (made.what == action::write || made.what == action::launch)) {
      thread->new_node = handle_number(++nodes);
      process.recorded.add_node(graph, thread->new_node);
    }
    switch (made.what) {
      case action::write:
        return call_with("cuMemcpyHtoDAsync_v2", to, made.values.data(), 4 * made.values.size(), stream);
      case action::waiting_write:
        return call_with("cuMemcpyHtoD_v2", to, made.values.data(), 4 * made.values.size());
      case action::launch:
        return launch_on(stream, kernels.at(made.number));
      case action::record:
        return call_with("cuEventRecord", its_event, stream);
      case action::wait:
        return call_with("cuStreamWaitEvent", stream, its_event);
      case action::finish_stream:
        return call_with("cuStreamSynchronize", stream);
      case action::finish_event:
        return call_with("cuEventSynchronize", its_event);
      case action::finish_device:
        return call_with("cuCtxSynchronize_v2", current_context);
      case action::read_back:
        return call_with("cuMemcpyDtoHAsync_v2", &result, 0x900000, 4, stream);
      case action::begin_graph:
        thread->new_graph = graph;
        return call_with("cuStreamBeginCapture_v2", left);
      case action::end_graph:
        call_with("cuStreamEndCapture", left);
        call_with("cuGraphInstantiateWithFlags", &executable, graph);
        call_with("cuGraphLaunch", executable, stream);
        return process.recorded.destroy(graph);
    }
  }

  bool has_race(const generated::program& calls) {
    const file first = load(R"(.const .align 4 .b8 v[12];
      .entry k() { ld.const.u32 %r1, [v]; ld.const.u32 %r2, [v+4]; }
      .entry l() { ld.const.u32 %r1, [v+4]; ld.const.u32 %r2, [v+8]; })");
    const file second{first.library, handle_number(7), first.address};
    call_with("cuLibraryGetKernel", &second.kernel, first.library, "l");
    for (const generated::call& each : calls) play(each, {first, second});
    call_with("cuCtxSynchronize", 0);
    call_with("cuLibraryUnload", first.library);
    const std::string found = hazards();
    for (const auto& entry : std::filesystem::directory_iterator(folder.path)) std::filesystem::remove(entry);
    return !found.empty();
  }

  const std::array<handle, generated::stream_count> streams{
      nullptr, CU_STREAM_PER_THREAD, new_stream(0), new_stream(0), new_stream(), new_stream(), left, right};
  const handle graph = handle_number(0x300);
  const handle executable = handle_number(0x400);
  std::uint64_t nodes = 0x500;
};

// CUCONST_SEEDS sets how many are played.
TEST_F(generated_programs, have_a_race_if_a_launch_can_read_two_values) {
  const char* wanted = std::getenv("CUCONST_SEEDS");
  const int pairs = (wanted != nullptr ? std::atoi(wanted) : 400) / 2;
  for (int pair = 0; pair < pairs; ++pair) {
    EXPECT_FALSE(has_race(generated::program_of(2 * pair))) << "seed " << 2 * pair;
    EXPECT_TRUE(has_race(generated::program_of(2 * pair + 1))) << "seed " << 2 * pair + 1;
  }
}

}  // namespace
}  // namespace cuconst::tool::observer
