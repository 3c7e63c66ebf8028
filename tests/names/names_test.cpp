// The names here are nvcc's own, for the declarations in the comments.
#include "names/names.hpp"

#include <gtest/gtest.h>

namespace cuconst::names {
namespace {

TEST(Names, EveryFilesCopyHasOnePrintedName) {
  const std::string id = "_ec42f7fd_4_a_cu__Z2rdPii";
  const std::string in_namespace = "_ZN34_INTERNAL" + id + "3cfg5nstatE";
  EXPECT_EQ(printed("plain"), "plain");
  EXPECT_EQ(printed("__nv_static_25_" + id + "_stat"), "stat");  // static, with -rdc
  EXPECT_EQ(printed(in_namespace), "cfg::nstat");
  EXPECT_EQ(printed("__nv_static_25_" + id + "_" + in_namespace), "cfg::nstat");
  EXPECT_EQ(printed("_ZN34_INTERNAL" + id + "36_GLOBAL__N_" + id + "4anonE"), "(anonymous namespace)::anon");
  EXPECT_EQ(printed("_ZN34_INTERNAL" + id + "3svtIfEE"), "svt<float>");
}

TEST(Names, WhatIsNotMangledStaysAsItIs) {
  for (const char* name : {"i", "", "_Z", "_Z99x", "__nv_static_", "__nv_static_99_x_y", "MY_INTERNAL_x"}) {
    EXPECT_EQ(printed(name), name);
  }
}

TEST(Names, ListsSplitOnlyAtOuterCommas) {
  EXPECT_EQ(split_list(" a, pair<int, float>,,(anonymous namespace)::x "),
            (std::vector<std::string>{"a", "pair<int, float>", "(anonymous namespace)::x"}));
  EXPECT_EQ(without_spaces("pair<int, float>"), "pair<int,float>");
}

}  // namespace
}  // namespace cuconst::names
