// Handles, contexts and addresses, through their whole lives.
#include <malloc.h>

#include <fstream>

#include "tool/observer/scripted_process.hpp"

namespace cuconst::tool::observer {
namespace {

using tracker_test = scripted_process;

TEST_F(tracker_test, contexts_have_their_own_copies) {
  start_in_step();
  current_context = handle_number(2);
  launch(b);
  EXPECT_EQ(sightings(), "");
  set(located(a), 2);
  current_context = handle_number(1);
  launch(b);
  EXPECT_EQ(sightings(), "");
  current_context = handle_number(2);
  launch(b);
  EXPECT_EQ(sightings(), "split 0:0>2;");
}

TEST_F(tracker_test, a_reset_forgets_values_and_addresses) {
  start_in_step();
  process.end_context(current_context);
  set(a, 5);
  launch(b);
  EXPECT_EQ(sightings(), "");
  set(located(a), 1);
  launch(b);
  EXPECT_EQ(sightings(), "split 0:0>1;");
}

TEST_F(tracker_test, a_split_after_a_reset_is_only_a_split) {
  start_in_step();
  process.end_context(current_context);
  set(located(a), 1);
  launch(b);
  EXPECT_EQ(sightings() + hazards(), "split 0:0>1;");
}

TEST_F(tracker_test, a_green_context_uses_the_primary_contexts_copies) {
  const handle primary = current_context;
  const handle green = handle_number(2);
  call_with("cuGreenCtxCreate", &green, 0, 0);
  call_with("cuDevicePrimaryCtxRetain", &primary, 0);
  start_in_step();
  set(a, 2);
  current_context = green;
  launch(b);
  EXPECT_EQ(sightings(), "stale 0:1>2;");
}

TEST_F(tracker_test, an_unloaded_module_is_no_sibling) {
  set(a, 1);
  launch(a);
  call_with("cuLibraryUnload", a.library);
  launch(a);
  launch(b);
  set(a, 2);
  launch(b);
  EXPECT_EQ(sightings(), "");
}

TEST_F(tracker_test, memory_does_not_grow_with_launches_writes_or_reloads) {
  std::size_t settled = 0;
  for (int step = -100; step < 2000; ++step) {
    if (step == 0) settled = mallinfo2().uordblks;
    const file plugin = load();
    for (const file& each : {a, b, plugin}) set(each, step);
    expose(plugin);
    for (const file& each : {a, b, plugin}) launch(each);
    call_with("cuLibraryUnload", plugin.library);
  }
  EXPECT_LT(mallinfo2().uordblks, settled + 8000);
  EXPECT_EQ(log.totals().judged_launches, 3 * 2100);
}

TEST_F(tracker_test, follows_the_handles_of_a_cuda_12_runtime) {
  const handle instance = handle_number(8);
  file old = b;
  old.kernel = handle_number(9);
  call_with("cuLibraryGetModule", &instance, b.library);
  call_with("cuModuleGetFunction", &old.kernel, instance, "k");
  set(a, 1);
  launch(old);
  EXPECT_EQ(sightings(), "split 0:0>1;");
}

TEST_F(tracker_test, one_transfer_can_span_several_copies) {
  start_in_step();
  const std::string twos(b.address + 8 - a.address, 2);
  call_with("cuMemcpyHtoD_v2", a.address - 4, (std::string(4, 9) + twos).data(), 4 + twos.size());
  set(a, 3);
  launch(b);
  EXPECT_EQ(sightings(), "stale 0:2>3;");
}

TEST_F(tracker_test, a_copy_whose_address_a_kernel_got_is_not_judged) {
  start_in_step();
  expose(b);
  launch(a, b.address + 4);
  set(a, 2);
  launch(b);
  EXPECT_EQ(sightings(), "");
}

TEST_F(tracker_test, other_pointers_leave_an_exposed_copy_judged) {
  start_in_step();
  expose(b);
  launch(a, b.address + 8);
  set(a, 2);
  launch(b);
  EXPECT_EQ(sightings(), "stale 0:1>2;");
}

TEST_F(tracker_test, an_uploaded_address_escapes_too) {
  start_in_step();
  expose(b);
  call_with("cuMemcpyHtoD_v2", 0x900000, &b.address, 8);
  set(a, 2);
  launch(b);
  EXPECT_EQ(sightings(), "");
}

TEST_F(tracker_test, an_unknown_kernel_may_have_written_every_exposed_copy) {
  expose(b);
  start_in_step();
  set(a, 2);
  launch({nullptr, handle_number(99), 0});
  launch(b);
  EXPECT_EQ(sightings(), "");
  start_in_step();
  set(a, 3);
  launch(b);
  EXPECT_EQ(sightings(), "stale 0:1>3;");
}

TEST_F(tracker_test, a_constant_that_only_another_device_got) {
  const handle second = handle_number(2);
  call_with("cuDevicePrimaryCtxRetain", &second, 1);
  set(a, 0, 5);
  current_context = second;
  launch(a);
  launch(a);
  EXPECT_EQ(hazards(), "device 4:0>5;");
  EXPECT_EQ(read_journal(folder.path).hazards.at(0).device, 1);
}

TEST_F(tracker_test, a_constant_that_only_another_context_got) {
  set(a, 5);
  current_context = handle_number(2);
  launch(a);
  EXPECT_EQ(hazards(), "context 0:0>5;");
}

TEST_F(tracker_test, contexts_may_differ_and_may_keep_an_equal_initial_value) {
  set(a, 5);
  set(b, 0);
  current_context = handle_number(2);
  launch(b);
  set(located(a), 0);
  launch(a);
  EXPECT_EQ(hazards(), "");
}

TEST_F(tracker_test, a_value_is_lost_in_a_reset_until_it_is_written_again) {
  start_in_step();
  process.end_context(current_context);
  set(located(a), 0);
  launch(a);
  EXPECT_EQ(hazards(), "");
  process.end_context(current_context);
  launch(b);
  EXPECT_EQ(hazards(), "reset 0:0>1;");
}

class loaded_modules : public scripted_process {
 protected:
  // The program frees the text at once.
  file load_by_hand(const char* function,
                    const std::string& image = ".version 8.0\n.target sm_90\n" + constant_module) {
    ++count_;
    file made{handle_number(0x30000 + count_), handle_number(0x40000 + count_), 0x800000 + count_ * 0x100};
    call_with(function, &made.library, std::string(image).c_str());
    call_with("cuModuleGetFunction", &made.kernel, made.library, "k");
    call_with("cuModuleGetGlobal_v2", &made.address, 0, made.library, "v");
    return made;
  }

 private:
  std::uint64_t count_ = 0;
};

TEST_F(loaded_modules, an_unwritten_one_lags_behind_a_written_one) {
  const std::string path = folder.path + "/.rule.ptx";
  std::ofstream(path) << ".version 8.0\n.target sm_90\n" << constant_module;
  set(load_by_hand("cuModuleLoadData"), 1);
  launch(load_by_hand("cuModuleLoad", path));
  EXPECT_EQ(sightings() + hazards(), "split 0:0>1;");
  const sighting found = read_journal(folder.path).sightings.at(0);
  EXPECT_EQ(found.outdated.module.file, "");
  EXPECT_EQ(found.outdated.source, ".rule.ptx");
  EXPECT_FALSE(found.outdated.load_stack.empty());
}

TEST_F(loaded_modules, a_write_from_the_device_counts_although_its_bytes_are_unknown) {
  const file written = load_by_hand("cuModuleLoadData");
  const file unwritten = load_by_hand("cuModuleLoadData");
  call_with("cuMemcpyDtoD_v2", written.address, 0x900000, 8);
  launch(unwritten);
  EXPECT_EQ(sightings(), "split;");
}

TEST_F(loaded_modules, so_does_a_kernel_that_gets_a_constants_address) {
  const file filled = load_by_hand("cuModuleLoadData");
  launch(load(".entry k(.param .u32 a, .param .align 8 .b8 b[16]) { ret; }"), filled.address);
  launch(load_by_hand("cuModuleLoadData"));
  EXPECT_EQ(sightings(), "split;");
}

TEST_F(loaded_modules, an_unknown_kernel_neither_counts_as_a_write_nor_hides_one) {
  const file first = load_by_hand("cuModuleLoadData");
  const file unknown{nullptr, handle_number(99), 0};
  launch(unknown);
  launch(b);
  EXPECT_EQ(sightings(), "");
  set(first, 1);
  launch(unknown);
  launch(b);
  EXPECT_EQ(sightings(), "split;");
}

TEST_F(loaded_modules, each_may_have_a_value_of_its_own) {
  const file one = load_by_hand("cuModuleLoadDataEx");
  const file other = load_by_hand("cuLibraryLoadData");
  for (const file& each : {one, other}) set(each, 1);
  set(one, 2);
  launch(other);
  EXPECT_EQ(read_journal(folder.path).sightings.size(), 0);
}

TEST_F(loaded_modules, a_kernel_that_gets_the_address_may_write_it) {
  set(a, 1);
  const file module = load_by_hand("cuModuleLoadData");
  launch(a, module.address);
  launch(module);
  EXPECT_EQ(sightings(), "");
}

TEST_F(loaded_modules, one_image_in_two_contexts_is_one_variable) {
  set(load_by_hand("cuModuleLoadData"), 1);
  process.end_context(current_context);
  launch(load_by_hand("cuModuleLoadData"));
  EXPECT_EQ(hazards(), "reset 0:0>1;");
}

TEST_F(loaded_modules, one_image_twice_in_one_context_is_two_modules) {
  set(load_by_hand("cuModuleLoadData"), 1);
  launch(load_by_hand("cuModuleLoadData"));
  EXPECT_EQ(sightings() + hazards(), "split 0:0>1;");
}

TEST_F(loaded_modules, an_unloaded_one_is_no_sibling) {
  const file gone = load_by_hand("cuModuleLoadData");
  set(gone, 1);
  call_with("cuModuleUnload", gone.library);
  launch(load_by_hand("cuModuleLoadData"));
  EXPECT_EQ(sightings() + hazards(), "");
}

}  // namespace
}  // namespace cuconst::tool::observer
