#include "lib/fixture.hpp"

TEST_F(Library, CapturedWritesKeepTheirValuesUntilTheGraphIsGone) {
  const auto copies = in_files<std::array<int, 50>>(9);
  std::vector<int> seen;
  fake::begin_capture(stream);
  for (int value = 1; value <= 3; ++value) {
    cuconst::set(*copies[0], filled<50>(value), stream);
    fake::launch(stream, [&seen, copy = on_device(*copies[8])] { seen.push_back(copy->back()); });
  }
  CUgraph graph = fake::end_capture(stream);
  cuconst::set(*copies[0], filled<50>(9));
  fake::replay(graph, other);
  fake::replay(graph, other);
  fake::finish_all();
  EXPECT_EQ(seen, (std::vector{1, 2, 3, 1, 2, 3}));
  EXPECT_EQ((seen_by_new_plugin<std::array<int, 50>>()), filled<50>(3));
}

TEST_F(Library, ACapturedWriteIsShallowAndSuitsAnyGraph) {
  const auto first = in_files<int>(64, "first");
  const auto large = in_files<std::array<int, 2000>>(2, "large");
  fake::begin_capture(stream);
  cuconst::set(*first[0], 1, stream);
  CUgraph graph = fake::end_capture(stream);
  EXPECT_EQ(fake::longest_chain(graph), is_hip ? 64 : 13);

  fake::begin_capture(stream);
  cuconst::batch().set(*first[0], 2).set(*large[0], filled<2000>(2)).commit(stream);
  cuconst::set(*large[0], filled<2000>(3), scatter_if_any(stream));
  graph = fake::end_capture(stream);
  EXPECT_TRUE(fake::suits_any_graph(graph));
  fake::replay(graph, stream);
  fake::finish_all();
  EXPECT_TRUE(all_are(first, 2) && all_are(large, filled<2000>(3)));
}

TEST_F(Library, CapturingNeitherWaitsForKernelsNorPilesUpMemory) {
  int& value = *in_files<int>(2)[0];
  cuconst::set(value, 0);
  cuconst::get(value);  // which makes the library's own stream
  const int resources = fake::resources();
  const fake::gate running(other);
  for (int round = 0; round < 50; ++round) {
    fake::begin_capture(stream);
    cuconst::set(value, round, stream);
    fake::destroy(fake::end_capture(stream));
    ASSERT_EQ(fake::resources(), resources + 1);
  }
  cuconst::set(value, 0, stream);
  EXPECT_EQ(fake::resources(), resources + (is_hip ? 2 : 0));  // under HIP, their one block and a relay
}

TEST_F(Library, WaitingOnACapturedStreamIsRefusedAndOtherStreamsWork) {
  int& value = *in_files<int>(2)[0];
  fake::begin_capture(stream);
  EXPECT_ERROR("being captured", cuconst::get(value, stream));
  cuconst::set(value, 1, other);
  EXPECT_EQ(cuconst::get(value, other), 1);
  fake::end_capture(stream);
}

TEST_F(Library, APluginThatComesAfterAnUnseenGraphGetsWhatEachReplayWrote) {
  const auto copies = in_files<int>(2);
  int* const source = new_on_device(1, CU_MEMORYTYPE_HOST);
  fake::begin_capture(stream);
  ASSERT_EQ(cuconst::memcpy_to_symbol_async(*copies[0], source, 4, 0, cudaMemcpyDefault, stream),
            cudaSuccess);
  CUgraph graph = fake::end_capture(stream);
  const int& late = in_plugin<int>();
  for (*source = 1; *source < 4; ++*source) {
    fake::replay(graph, stream);
    EXPECT_EQ(files.back().sees(late, stream), *source);
  }
}

TEST_F(Library, CatchingUpWithAGraphDoesNotUndoAnotherStreamsWrite) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    boot({});
    auto copies = in_files<std::array<int, 99>>(4);
    fake::begin_capture(stream);
    cuconst::set(*copies[0], filled<99>(1), stream);
    fake::end_capture(stream);
    copies.push_back(&in_plugin<std::array<int, 99>>());
    ASSERT_EQ(files.back().launch(other, [] {}), 0);
    cuconst::set(*copies[0], filled<99>(2), stream);
    fake::finish_all(seed);
    ASSERT_TRUE(all_are(copies, filled<99>(2)));
  }
}
