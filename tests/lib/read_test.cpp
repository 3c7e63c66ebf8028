#include <functional>

#include "lib/fixture.hpp"

TEST_F(Library, GetNamesCopiesThatDisagreeButWaitsOutAWriteUnderWay) {
  const auto copies = in_files<int>(3);
  cuconst::set(*copies[0], 1, other);
  *on_device(*copies[0]) = 1;
  EXPECT_EQ(cuconst::get(*copies[1]), 1);
  *on_device(*copies[2]) = 2;
  EXPECT_ERROR("copies in file0.cu and file2.cu disagree", cuconst::get(*copies[1]));
}

TEST_F(Library, ReduceFoldsEachCopyOnceAndArraysByElement) {
  const auto counters = in_files<int[2]>(3, "value", CUCONST_IN_GLOBAL);
  cuconst::set(*counters[0], {0, 0});
  for (int i = 0; i < 3; ++i) {
    fake::launch(stream, [i, own = *on_device(*counters[i])] { own[0] += i + 1, own[1] = i; });
  }
  EXPECT_EQ(cuconst::reduce(*counters[1], std::plus<>(), stream), (std::array{6, 3}));
  EXPECT_EQ(cuconst::reduce((*counters[1])[1], [](int a, int b) { return std::max(a, b); }), 2);
  EXPECT_ERROR("read it with cuconst::reduce", cuconst::get(*counters[0]));

  in_plugin<int[2]>("value",
                    CUCONST_IN_GLOBAL);  // it starts from what the host wrote, not from another file's count
  EXPECT_EQ(cuconst::reduce((*counters[0])[0], std::plus<>()), 6);
}

TEST_F(Library, GetPutsNoValueOnTheStack) {
  using huge = std::array<int, (16 << 20) / sizeof(int)>;
  huge& table = *in_files<huge>(1)[0];
  cuconst::set(table.back(), 7);
  const std::unique_ptr<huge> result(new auto(cuconst::get(table)));
  EXPECT_EQ(result->back(), 7);
}
