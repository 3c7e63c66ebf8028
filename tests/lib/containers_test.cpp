// The library's own containers and pointers, against the standard ones.
#include "lib/containers.hpp"
#include "lib/pointers.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <vector>

TEST(Containers, AVectorKeepsItsItemsAndDestroysEachOnce) {
  const auto counted = std::make_shared<int>();
  using item = std::pair<int, std::shared_ptr<int>>;
  std::mt19937 random(1);
  cuconst_lib::vector<item> ours;
  std::vector<item> theirs;
  for (int step = 0; step < 2000; ++step) {
    const std::size_t index = random() % (theirs.size() + 1);
    const unsigned way = random() % 100;
    if (way < 40) {
      const item added = index < theirs.size() ? theirs[index] : item{step, counted};
      ours.push_back(index < theirs.size() ? ours[index] : added), theirs.push_back(added);
    } else if (way < 85) {
      ASSERT_EQ(ours.insert(ours.begin() + index, {step, counted})->first, step);
      theirs.insert(theirs.begin() + static_cast<long>(index), {step, counted});
    } else if (way < 90) {
      ours.resize(theirs.size() + 3), theirs.resize(theirs.size() + 3);
    } else if (way < 98) {
      ours = cuconst_lib::vector<item>(ours);
    } else {
      ours.clear(), theirs.clear();
    }
    ASSERT_TRUE(std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end()));
  }
  theirs.clear();
  ours = {};
  EXPECT_EQ(counted.use_count(), 1);
}

TEST(Containers, AMapKeepsItsOrderAndDestroysEachValue) {
  const auto counted = std::make_shared<int>();
  cuconst_lib::map<std::size_t, std::shared_ptr<int>> ours;
  for (const std::size_t key : {30, 10, 20, 10}) ours[key] = counted;
  EXPECT_EQ(counted.use_count(), 4);
  EXPECT_EQ(ours.upper_bound(10)->first, 20U);
  EXPECT_EQ(ours.erase(ours.find(20))->first, 30U);
  ours.erase(99);
  EXPECT_EQ(ours.size() * 10 + ours.count(10), 21U);
  ours = {};
  EXPECT_EQ(counted.use_count(), 1);
}

TEST(Containers, ASetSaysWhetherItChanged) {
  cuconst_lib::number_set ours{7};
  EXPECT_TRUE(ours.insert(3));
  EXPECT_FALSE(ours.insert(7));
  EXPECT_FALSE(ours.erase(5));
  EXPECT_TRUE(ours.erase(3) && ours.erase(7) && ours.empty());
}

TEST(Pointers, TheLastOwnerDestroysTheItem) {
  const auto counted = std::make_shared<int>();
  cuconst_lib::unique_ptr first(new auto(counted));
  cuconst_lib::unique_ptr second(new auto(counted));
  second = std::move(first);
  EXPECT_EQ(counted.use_count(), 2);

  cuconst_lib::shared_ptr shared(second.release());
  cuconst_lib::token last = shared.as_token();
  shared = nullptr;
  EXPECT_EQ(counted.use_count(), 2);
  last = nullptr;
  EXPECT_EQ(counted.use_count(), 1);
}
