// Each form of write and launch, with its arguments in CUPTI's own structures.
#include <cupti.h>

#include "tool/observer/scripted_process.hpp"

namespace cuconst::tool::observer {
namespace {

// Each test writes 7 to the second int of one copy, and so must leave the other stale.
class stream_calls : public scripted_process {
 protected:
  void SetUp() override { start_in_step(); }
  std::string after_launch() {
    launch(b);
    return sightings();
  }

  const int seven = 7;
  const CUdeviceptr second = a.address + 4;
  const std::string stale = "stale 4:0>7;";
};

TEST_F(stream_calls, copy_on_the_per_thread_stream) {
  call("cuMemcpyHtoDAsync_v2_ptsz", cuMemcpyHtoDAsync_v2_ptsz_params{second, &seven, 4, nullptr});
  EXPECT_EQ(after_launch(), stale);
}

TEST_F(stream_calls, batch) {
  const std::array<CUdeviceptr, 2> to{0x900000, second};
  const std::array<const void*, 2> from{nullptr, &seven};
  const std::array<std::size_t, 2> sizes{4, 4};
  call_with("cuMemcpyBatchAsync_v2", to.data(), from.data(), sizes.data(), 2, 0, 0, 0, 0);
  EXPECT_EQ(after_launch(), stale);
}

TEST_F(stream_calls, rows) {
  const std::array<int, 4> rows{9, 1, 9, 7};
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = rows.data();
  copy.srcXInBytes = copy.dstPitch = copy.WidthInBytes = 4;
  copy.srcPitch = 8;
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.dstDevice = a.address;
  copy.Height = 2;
  call("cuMemcpy2D_v2", cuMemcpy2D_v2_params{&copy});
  EXPECT_EQ(after_launch(), stale);
}

TEST_F(stream_calls, fill) {
  call("cuMemsetD16_v2", cuMemsetD16_v2_params{second, 7, 2});
  EXPECT_EQ(after_launch(), stale);
  EXPECT_EQ(read_journal(folder.path).sightings.at(0).values.first.written,
            (std::vector<std::uint8_t>{7, 0, 7}));
}

TEST_F(stream_calls, stream_value) {
  call("cuStreamWriteValue64_v2", cuStreamWriteValue64_v2_params{nullptr, a.address, 0x700000001, 0});
  EXPECT_EQ(after_launch(), stale);
}

TEST_F(stream_calls, memory_operations) {
  std::array<CUstreamBatchMemOpParams, 2> operations{};
  operations[0].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, second, {7}, 0, 0};
  operations[1].waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, a.address, {9}, 0, 0};
  call("cuStreamBatchMemOp_v2", cuStreamBatchMemOp_v2_params{nullptr, 2, operations.data(), 0});
  EXPECT_EQ(after_launch(), stale);
}

TEST_F(stream_calls, extended_launch) {
  set(a, 1, 7);
  call("cuLaunchKernelEx", cuLaunchKernelEx_params{nullptr, CUfunction(b.kernel), nullptr, nullptr});
  EXPECT_EQ(sightings(), stale);
}

TEST_F(stream_calls, a_source_that_cannot_be_read_makes_the_copy_unknown) {
  set(a, 1, 7);
  call("cuMemcpyHtoD_v2", cuMemcpyHtoD_v2_params{b.address, handle_number(0x10), 8});
  EXPECT_EQ(after_launch(), "");
  EXPECT_EQ(log.totals().unseen_writes, 1);
}

TEST_F(stream_calls, a_pinned_source_is_unknown_while_a_copy_to_it_is_queued) {
  void* pinned = const_cast<int*>(&seven);
  call("cuMemHostAlloc", cuMemHostAlloc_params{&pinned, 4, 0});
  call("cuMemcpyDtoHAsync_v2", cuMemcpyDtoHAsync_v2_params{pinned, 0x900000, 4, nullptr});
  const cuMemcpyHtoDAsync_v2_params upload{second, pinned, 4, nullptr};
  call("cuMemcpyHtoDAsync_v2", upload);
  EXPECT_EQ(after_launch(), "");
  call_with("cuStreamSynchronize", 0);
  call("cuMemcpyHtoDAsync_v2", upload);
  EXPECT_EQ(after_launch(), stale);
}

TEST_F(stream_calls, an_unknown_call_is_not_judged_and_may_write_anything) {
  set(a, 1, 7);
  call_with("cuMemcpy4DAsync_v9", 0);
  EXPECT_EQ(after_launch(), "");
  EXPECT_NE(read_journal(folder.path).unjudged.at(0).find("cuMemcpy4DAsync_v9"), std::string::npos);
  EXPECT_EQ(handler_for("cuDeviceGetName"), nullptr);
}

}  // namespace
}  // namespace cuconst::tool::observer
