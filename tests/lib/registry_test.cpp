#include "lib/fixture.hpp"

TEST_F(Library, RegistrationAndLookUpMakeNoCudaCall) {
  const auto copies = in_files<double[3]>(3, "sim::wind");
  const cuconst::any_symbol found = cuconst::find("::sim::wind");
  EXPECT_EQ(found.size(), 24U);
  EXPECT_STREQ(found.name(), "sim::wind");
  EXPECT_EQ(cuconst::any_symbol(cuconst::ref((*copies[1])[2])).size(), 8U);
  files.clear();
  EXPECT_EQ(fake::calls(""), 0);
}

TEST_F(Library, OneNameInTwoHeadersIsTwoVariables) {
  file ours("a.cu");
  file moved("b.cu");
  file theirs("c.cu");
  int& first = ours.declare<int>("params", "x/ours.cuh");
  int& second = moved.declare<int>("params", "../x/ours.cuh");
  long long& third = theirs.declare<long long>("params", "x/theirs.cuh");
  for (file* each : {&ours, &moved, &theirs}) each->load();
  cuconst::set(first, 5);
  EXPECT_EQ(*on_device(second), 5);
  EXPECT_EQ(*on_device(third), 0);
  EXPECT_ERROR("ambiguous, for it fits 'params' (ours.cuh:7), 'params' (theirs.cuh:7)",
               cuconst::find("params"));
}

TEST_F(Library, FindExplainsAMiss) {
  in_files<int>(1, "sim::steps");
  EXPECT_ERROR("qualified name: 'sim::steps'", cuconst::find("steps"));
  EXPECT_ERROR("no shared variable is named 'other'", cuconst::find("other"));
  EXPECT_ERROR("which has 4 bytes, as a type of 8", cuconst::find("sim::steps").as<double>());
  in_plugin<int>("guest");
  files.pop_back();
  EXPECT_ERROR("no shared variable", cuconst::find("guest"));
}

TEST_F(Library, CopiesOfAnotherSizeOrAlignmentAreAnErrorWhileTheyAreLoaded) {
  const auto copies = in_files<int[4]>(1);
  in_files<int[3]>(1);
  EXPECT_ERROR("'value' is 16 bytes in file0.cu and 12 in file1.cu; rebuild", cuconst::set(*copies[0], {1}));
  files.pop_back();
  in_files<double[2]>(1);
  EXPECT_ERROR("aligned to 4 bytes in file0.cu and 8 in file1.cu", cuconst::get(*copies[0]));
  files.pop_back();
  cuconst::set(*copies[0], {1});
  EXPECT_EQ((*on_device(*copies[0]))[0], 1);
}

TEST_F(Library, AVariableThatComesBackWithAnotherSizeStartsAfresh) {
  const auto old = cuconst::ref(in_plugin<long long>());
  cuconst::set(old, -1);
  files.clear();
  EXPECT_EQ(seen_by_new_plugin<int>(), 0);
  EXPECT_ERROR("cannot write 8 bytes", cuconst::set(old, -1));
}

TEST_F(Library, ADoubtFailsEveryWriteAndReadWhileBothFilesAreLoaded) {
  file audio("mix.cu");
  int& ours = audio.declare<int>("params", "audio/params.h");
  audio.load();
  {
    file video("blur.cu", built::plain, part_of::plugin);
    int& theirs = video.declare<int>("params", "video/params.h");
    video.load();
    const char* const places = "'params' is shared at audio/params.h:7 and at video/params.h:7";
    EXPECT_ERROR(places, cuconst::set(ours, 1));
    EXPECT_ERROR(places, cuconst::get(theirs));
    const int one = 1;
    EXPECT_TRUE(is_one_line_with(
        said_by([&] { EXPECT_EQ(cudaMemcpyToSymbol(ours, &one, 4), cudaErrorInvalidSymbol); }), places));
    EXPECT_EQ(audio.sees(ours) + video.sees(theirs), 0);
  }
  cuconst::set(ours, 2);
  EXPECT_EQ(audio.sees(ours), 2);
}

TEST_F(Library, OnePlaceholderSharedInTwoPlacesIsOneVariable) {
  const int placeholder = 0;
  const auto shared_in = [&](const char* where) {
    return cuconst_declaration{
        &placeholder,          4, 4, "", "steps", where, where, [](const void*, void**) { return 0; },
        &CUCONST_DETAIL_IMAGE, 1, 0};
  };
  EXPECT_EQ(said_by([&] {
              const cuconst::detail::copy_announcement first(shared_in("a.cu"), "[variable_ = steps]");
              const cuconst::detail::copy_announcement second(shared_in("b.cu"), "[variable_ = steps]");
              cuconst_declaration again = shared_in("a.cu");
              again.line_ = 2;
              const cuconst::detail::copy_announcement third(again, "[variable_ = steps]");
              EXPECT_EQ(cuconst::find("steps").size(), 4U);
            }),
            "");
}
