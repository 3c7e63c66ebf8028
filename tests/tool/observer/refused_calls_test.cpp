// What the journal gets when a call fails, and that cuconst's own calls add nothing to it.
#include <cuconst/detail/abi.h>

#include "tool/observer/scripted_process.hpp"

namespace cuconst::tool::observer {
namespace {

class refused_calls : public scripted_process {
 protected:
  template <class... Words>
  void refuse(const char* function, int status, Words... words) {
    const std::array<std::uint64_t, sizeof...(Words)> arguments{std::uint64_t(words)...};
    handler_for(function)->on_failure(
        {process, *thread, current_context, &arguments, function, false, status});
  }

  journal_content written() const { return read_journal(folder.path); }
};

TEST_F(refused_calls, the_graph_calls_have_their_symbol_further_on) {
  const char* name = "gravity";
  refuse("cudaGraphAddMemcpyNodeToSymbol_v11010", 13, 0, 0, 0, 0, &name, 0, 8, 4);
  const observed_call seen = written().refused_calls.at(0);
  EXPECT_EQ(seen.function, "cudaGraphAddMemcpyNodeToSymbol");
  EXPECT_TRUE(seen.target.is_on_stack && seen.lacks_other_end);
  EXPECT_EQ(seen.pointee.text, "gravity");
  EXPECT_EQ(std::pair(seen.count, seen.offset), std::pair(8UL, 4UL));
}

TEST_F(refused_calls, a_plain_copy_counts_only_if_it_is_of_a_variable) {
  refuse("cudaMemcpy_ptds_v7000", 1, 0x7000'0000, 0, 8);
  EXPECT_TRUE(written().refused_calls.empty());
  refuse("cudaMemcpy_ptds_v7000", 1, 0, a.address + 4, 8);
  const observed_call seen = written().refused_calls.at(0);
  EXPECT_TRUE(seen.is_read);
  EXPECT_EQ(seen.target.offset_in_copy, 4);
}

TEST_F(refused_calls, a_loop_cannot_fill_the_journal) {
  for (int turn = 1; turn < 1000; ++turn) refuse("cudaGetSymbolSize_v3020", 13, 0, turn);
  EXPECT_EQ(written().refused_calls.size(), 32);  // the limit for one place in the program
}

TEST_F(refused_calls, the_engines_own_calls_are_left_out) {
  // The ways in which a wrapper sets the last error.
  std::size_t size = 0;
  const int code = 21;
  refuse("cudaGetSymbolSize_v3020", 13, &size, CUCONST_NO_SYMBOL);
  refuse("cudaMemcpy_v3020", code, &size, &code, 1, 7);
  EXPECT_EQ(handler_for("cudaGetDeviceCount_v3020"), nullptr);
  file scatter{nullptr, handle_number(9), 0};
  call_with("cuModuleGetFunction", &scatter.kernel, 77, "cuconst_scatter_32");
  launch(scatter);
  EXPECT_TRUE(written().refused_calls.empty());
  EXPECT_EQ(written().totals.launches, 0);
}

}  // namespace
}  // namespace cuconst::tool::observer
