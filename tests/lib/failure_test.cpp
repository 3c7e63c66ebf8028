#include "lib/fixture.hpp"

namespace {

constexpr std::size_t words = 300;
using block = std::array<int, words>;

}  // namespace

// Each way of writing is run again and again, with the first, the second, the third... CUDA call failing.
TEST_F(Library, AFailureAtAnyCallIsAnErrorThatLeavesTheLibraryUsable) {
  const block ones = filled<words>(1);
  const std::function<void(block&)> ways[] = {
      [&](block& target) { cuconst::set(target, ones); },
      [&](block& target) { cuconst::set(target, ones, stream); },
      [&](block& target) { cuconst::set(target[1], 1, stream); },
      [&](block& target) { cuconst::set(target, ones, scatter_if_any(stream)); },
      [&](block& target) { cuconst::set(target, ones, cuconst::all_devices); },
      [&](block& target) {
        const auto held = cuconst::batch().set(target[0], 1).set(target[9], 1).hold(stream);
        if (fake::fail_call(0) != 0) fake::fail_call(1000);  // a destructor cannot throw
      },
      [&](block& target) {
        fake::begin_capture(stream);
        const std::shared_ptr<void> end(nullptr, [&](void*) { fake::destroy(fake::end_capture(stream)); });
        cuconst::set(target, ones, stream);
      },
  };
  for (const auto& way : ways) {
    std::vector<int> resources;
    for (int call = 1;; ++call) {
      SCOPED_TRACE("way " + std::to_string(&way - ways) + ", call " + std::to_string(call));
      boot({});
      const auto copies = in_files<block>(12);
      std::string message;
      fake::fail_call(call);
      try {
        way(*copies[0]);
      } catch (const cuconst::error& problem) {
        message = problem.what();
      }
      const bool was_reached = fake::fail_call(0) == 0;
      ASSERT_EQ(message.find("'value' (shared.cuh:7)") != std::string::npos, was_reached) << message;
      ASSERT_EQ(fake::current_device(), 0);
      fake::finish_all();
      ASSERT_TRUE(all_are(copies, *on_device(*copies[0])) ||
                  message.find("may now differ") != std::string::npos);

      way(*copies[0]);
      fake::fail_call(0);
      fake::finish_all();
      cuconst::set(*copies[0], filled<words>(2), other);
      fake::finish_all();
      ASSERT_TRUE(all_are(copies, filled<words>(2)));
      ASSERT_EQ(fake::violations(), std::vector<std::string>{});
      resources.push_back(fake::resources());
      if (!was_reached) break;
    }
    EXPECT_GT(resources.size(), 15U);
    EXPECT_EQ(resources, std::vector<int>(resources.size(), resources.back()));
  }
}

TEST_F(Library, AKernelWhoseCopyCannotBeFilledIsNotLaunched) {
  cuconst::set(*in_files<block>(1)[0], filled<words>(3));
  const block& late = in_plugin<block>();
  files.back().module.status = CUDA_ERROR_OUT_OF_MEMORY;
  bool has_run = false;
  const std::string said =
      said_by([&] { EXPECT_NE(files.back().launch(stream, [&] { has_run = true; }), 0); });
  EXPECT_TRUE(is_one_line_with(said, "cannot launch a kernel whose file lacks the value of 'value'"));
  fake::finish_all();
  EXPECT_FALSE(has_run);
  files.back().module.status = CUDA_SUCCESS;
  EXPECT_EQ(files.back().sees(late), filled<words>(3));
}

TEST_F(Library, ACopyThatTheRuntimeHidesIsAnError) {
  const auto copies = in_files<int>(2);
  files.back().module.status = static_cast<CUresult>(cudaErrorInvalidSymbol);
  EXPECT_ERROR("file1.cu, as it does for an extern declaration", cuconst::set(*copies[0], 1));
  EXPECT_EQ(*on_device(*copies[0]), 0);
}
