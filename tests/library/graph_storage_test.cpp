#include "library/fixture.hpp"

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
  EXPECT_TRUE(all_are(in_files<std::array<int, 50>>(1), filled<50>(3)));

  const int resources = fake::resources();
  fake::destroy(graph);
  EXPECT_EQ(fake::resources(), resources - 3);
}

TEST_F(Library, WaitingOnACapturedStreamIsRefusedAndOtherStreamsWork) {
  int& value = *in_files<int>(2)[0];
  fake::begin_capture(stream);
  EXPECT_ERROR("being captured", cuconst::get(value, stream));
  cuconst::set(value, 1, other);
  EXPECT_EQ(cuconst::get(value, other), 1);
  fake::end_capture(stream);
}
