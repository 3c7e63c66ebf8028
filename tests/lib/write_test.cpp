#include <random>

#include "lib/fixture.hpp"
#include "lib/send/plan.hpp"

namespace {

thread_local int allocations = 0;

struct record {
  int count;
  float taps[4];
  double scale;
};

}  // namespace

void* operator new(std::size_t size) {
  if (!fake::is_inside()) ++allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

TEST_F(Library, SetTakesAPointerAndACountButALiteralZeroAfterAnArrayIsAStream) {
  const auto copies = in_files<std::array<int, 3>>(2);
  auto& value = *copies[0];
  const int source[3] = {1, 2, 3};
  cuconst::set(value, source, 0);  // NOLINT(modernize-use-nullptr): the zero is what is tested
  EXPECT_EQ(cuconst::get(value), (std::array{1, 2, 3}));
  cuconst::set(value, source + 1, 2);
  cuconst::set(value, source + 1, 0);
  EXPECT_TRUE(all_are(copies, {2, 3, 3}));
  cuconst::set(cuconst::ref(value), source, 1, stream);
  EXPECT_EQ(cuconst::get(value, stream), (std::array{1, 3, 3}));

  EXPECT_ERROR("cannot write 16 bytes", cuconst::set(value, &source[0], 4));
  EXPECT_ERROR("which has 12", cuconst::set(value, source, SIZE_MAX / 4 + 2));
  const auto* unreadable = static_cast<int*>(fake::as_graph_memory(nullptr));
  EXPECT_ERROR("the host cannot read", cuconst::set(value, unreadable, 1));
  EXPECT_ERROR("the host cannot read", cuconst::find("value").write(unreadable, 4));
}

TEST_F(Library, ALargeValueIsNotReadAfterTheCallReturns) {
  for (const auto& [count, words] : {std::pair{1, 200000}, {16, 100000}, {3, 20000}}) {
    boot({});
    std::vector<int*> copies;
    for (int i = 0; i < count; ++i) {
      copies.push_back(
          static_cast<int*>(files.emplace_back().declare("table", "t.cuh", words * sizeof(int), 4)));
      files.back().load();
    }
    const int* last_word = on_device(*copies.back()) + words - 1;
    std::vector<int> source(words);
    int wrong = 0;
    for (int step = 1; step < 70 && step * words < 1500000; ++step) {  // more than can be staged
      source.back() = step;
      cuconst::find("table").write(source.data(), words * sizeof(int), 0, stream);
      fake::launch(stream, [&wrong, last_word, step] { wrong += *last_word != step ? 1 : 0; });
    }
    fake::finish_all();
    EXPECT_EQ(wrong, 0);
    ASSERT_EQ(fake::violations(), std::vector<std::string>{});
  }
}

TEST_F(Library, SetTakesWholesMembersElementsAndRanges) {
  const auto copies = in_files<record>(3);
  record& value = *copies[0];
  cuconst::set(value, {1, {9, 9, 9, 9}, 2});
  cuconst::set(copies[1]->scale, 3);
  cuconst::set(copies[2]->taps, std::vector<float>{1, 2});
  cuconst::set(cuconst::ref(value.taps[3]), 0.5);
  for (record* each : copies) {
    const record& seen = *on_device(*each);
    EXPECT_EQ(seen.count + seen.scale, 4);
    EXPECT_EQ(std::vector<float>(seen.taps, seen.taps + 4), (std::vector<float>{1, 2, 9, 0.5}));
  }
  cuconst::set(value.taps, {7});
  EXPECT_EQ(cuconst::get(value.taps), (std::array<float, 4>{7, 0, 0, 0}));
}

TEST_F(Library, ArraysOfAnyRankTakeRowsFlatRangesAndWhatGetGives) {
  auto& grid = *in_files<int[2][3]>(2)[0];
  cuconst::set(grid, {{1, 2, 3}, {4, 5, 6}});
  const auto before = cuconst::get(grid);
  cuconst::set(grid, std::vector<int>{7, 7, 7, 7});
  EXPECT_EQ(cuconst::get(grid[1]), (std::array{7, 5, 6}));
  cuconst::set(grid, std::vector<std::array<int, 3>>{{0, 0, 8}});
  EXPECT_EQ(cuconst::get(grid[0][2]), 8);
  cuconst::set(grid, before);
  EXPECT_EQ(cuconst::get(grid), before);
}

TEST_F(Library, BadWritesThrowAndChangeNoCopy) {
  const auto copies = in_files<record>(2);
  record& value = *copies[0];
  int& second = *in_files<int>(1, "second")[0];
  int plain = 0;
  EXPECT_ERROR("not a shared variable", cuconst::set(plain, 1));
  EXPECT_ERROR("from the shared variable 'second'", cuconst::set(value.count, second));
  EXPECT_ERROR("from the shared variable 'second'", cuconst::set(value.scale, second));
  EXPECT_ERROR("20 bytes at offset 4 of 'value' (shared.cuh:7), where the target has 16",
               cuconst::set(value.taps, std::vector<float>(5, 1)));
  EXPECT_ERROR("which has 4", cuconst::find("second").write(&plain, 4, SIZE_MAX - 1));
  EXPECT_ERROR("null pointer", cuconst::find("second").write(nullptr, 4));
  EXPECT_ERROR("empty symbol", cuconst::set(cuconst::symbol<int>(), 1));
  EXPECT_ERROR("where the target has 16",
               cuconst::batch().set(value.count, 1).set(value.taps, std::vector<float>(5)).commit());

  cuconst::batch late;
  late.set(value.count, 1).set(second, 1);
  in_files<long long>(1, "second");
  EXPECT_ERROR("rebuild both", late.commit());
  fake::finish_all();
  EXPECT_TRUE(all_are(copies, record{}));
}

TEST_F(Library, NoDeviceAndNoCodeEachHaveTheirMessage) {
  boot({0});
  EXPECT_ERROR("finds no device", cuconst::set(*in_files<int>(1)[0], 1));
  if (!is_hip) {
    boot({1, 11080});
    EXPECT_ERROR("driver is too old", cuconst::get(*in_files<int>(1)[0]));
  }
  boot({});
  int& value = *in_files<int>(1)[0];
  files.back().module.without_code_on = 0;
  const std::string option = is_hip ? "--offload-arch=gfx90a" : "-arch=sm_86";
  EXPECT_ERROR("has code for this card (device 0); compile with " + option, cuconst::set(value, 1));
  const auto able = in_files<int>(1);
  cuconst::set(value, 2);
  EXPECT_TRUE(all_are(able, 2));
}

TEST_F(Library, AWarmWriteOnAStreamNeitherWaitsNorAllocatesNorLooksUp) {
  auto& value = *in_files<std::array<int, 64>>(16)[0];
  cuconst::set(value, filled<64>(1), stream);
  const auto costly = [] {
    return fake::calls("cuStreamSynchronize") + fake::calls("look-up") + fake::resources() + fake::events();
  };
  const int before = costly();
  allocations = 0;
  for (int step = 0; step < 100; ++step) cuconst::set(value, filled<64>(step), stream);
  EXPECT_EQ(allocations, 0);
  EXPECT_EQ(costly(), before);
  EXPECT_EQ((*on_device(value))[0], 0);
}

TEST_F(Library, StagingIsBoundedWhenTheHostRunsAhead) {
  constexpr std::size_t words = 4096;
  const auto copies = in_files<std::array<int, words>>(4);
  const int* last_word = &on_device(*copies[3])->back();
  cuconst::set(*copies[0], filled<words>(0), stream);
  const int resources = fake::resources();
  int wrong = 0;
  for (int step = 0; step < 1200; ++step) {  // twice round the staging memory before the GPU moves
    cuconst::set(*copies[0], filled<words>(step), stream);
    fake::launch(stream, [&wrong, last_word, step] { wrong += *last_word != step ? 1 : 0; });
    if (step == 600) fake::finish(stream);
  }
  fake::finish_all();
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(fake::resources(), resources);
  EXPECT_LT(fake::events(), 20);
}

TEST_F(Library, StreamsThatComeAndGoDoNotPileUpEvents) {
  boot({1, 13000, true, false, true});
  int& value = *in_files<int>(2)[0];
  for (int step = 0; step < 300; ++step) cuconst::set(value, step, fake::new_stream());
  EXPECT_LT(fake::events(), 20);
}

TEST_F(Library, NeighboursInABatchGoAsOneTransferForEachFile) {
  NEEDS_CUDA("transfer that spans variables");
  boot({1, 12000, false});
  std::vector<int*> scalars;
  for (int copy = 0; copy < 3; ++copy) {
    file& added = files.emplace_back();
    for (int i = 0; i < 5; ++i) scalars.push_back(&added.declare<int>("s" + std::to_string(i)));
    added.load();
  }
  cuconst::batch frame;
  for (const int i : {3, 0, 4, 1, 2}) frame.set(*scalars[i], i + 1);
  frame.commit();
  EXPECT_EQ(fake::calls("cuMemcpyHtoDAsync"), 3);
  for (int i = 0; i < 15; ++i) EXPECT_EQ(*on_device(*scalars[i]), i % 5 + 1);
  frame.commit();
  EXPECT_EQ(fake::calls("cuMemcpyHtoDAsync"), 3);
}

TEST_F(Library, ScatterWritesEveryCopyOrSaysThatItCannot) {
  const auto copies = in_files<int>(2);
  const auto scatter = [&] { cuconst::set(*copies[0], 1, cuconst::scatter(stream)); };
  EXPECT_EQ(static_cast<bool>(fails_with("under HIP, pass the stream itself", scatter)), is_hip);
  fake::finish_all();
  EXPECT_TRUE(all_are(copies, is_hip ? 0 : 1));
}

TEST_F(Library, TheLogNamesVariableSizeCopiesAndStrategy) {
  set_environment("CUCONST_LOG", "1");
  boot({});
  set_environment("CUCONST_LOG", "");
  int& value = *in_files<int>(3)[0];
  testing::internal::CaptureStderr();
  cuconst::set(value, 1);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "cuconst: wrote 4 bytes at offset 0 of 'value' (shared.cuh:7) to 3 copies on device 0 " +
                std::string(is_hip ? "[loop]\n" : "[words]\n"));
}

TEST(Strategy, FollowsCopiesSizeAndStream) {
  using namespace cuconst_lib;
  const auto chosen = [](std::size_t copies, std::size_t size, bool can_batch = true, bool legacy = false) {
    workload work;
    work.transfers = copies;
    work.bytes = size;
    work.traffic = copies * size;
    work.words = work.traffic / 8;
    work.is_few_bytes = size <= 16;
    work.needs_staging = !work.is_few_bytes;
    work.can_batch = can_batch;
    work.on_legacy_stream = legacy;
    return std::string(name_of(choose(work)));
  };
  EXPECT_EQ(chosen(1, 4096), "loop");
  EXPECT_EQ(chosen(4, 8), "words");
  EXPECT_EQ(chosen(16, 8), "batch");
  EXPECT_EQ(chosen(16, 4096), "batch");
  EXPECT_EQ(chosen(16, 4096, false), "loop");
  EXPECT_EQ(chosen(2, 4096, true, true), "loop");
  EXPECT_EQ(chosen(16, 4096, true, true), "batch");
  EXPECT_EQ(chosen(1, 1 << 20), "loop");
  EXPECT_EQ(chosen(2, 1 << 20), "loop");
}

// Random writes by every route, on machines that lack one thing or another, against a plain array of bytes.
TEST_F(Library, RandomWritesMatchAModel) {
  const fake::machine machines[] = {{}, {1, 12080}, {1, 12000}, {1, 13000, false}, {1, 13000, true, true}};
  const std::size_t sizes[] = {4, 8, 70, 5000, 600000};
  for (unsigned seed = 0; seed < 15; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    boot(machines[seed % 5]);
    const std::size_t variables = seed < 3 ? 5 : 4;
    std::vector<std::vector<unsigned char>> model;
    std::vector<std::vector<unsigned char*>> placeholders;
    for (std::size_t v = 0; v < variables; ++v) model.emplace_back(sizes[v]);
    const auto add_file = [&] {
      file& added = files.emplace_back();
      placeholders.emplace_back();
      for (std::size_t v = 0; v < variables; ++v) {
        placeholders.back().push_back(
            static_cast<unsigned char*>(added.declare("v" + std::to_string(v), "v.cuh", sizes[v], 4)));
      }
      added.load();
    };
    for (unsigned count = seed < 3 ? seed + 1 : 1 + random() % 70; count > 0; --count) add_file();

    int wrong = 0;
    const cudaStream_t streams[] = {stream, cudaStreamLegacy, cudaStreamPerThread};
    cudaStream_t on = streams[seed % 3];
    for (int step = 0; step < 60; ++step) {
      std::deque<std::vector<unsigned char>> values;
      std::vector<cuconst::detail::piece> pieces;
      for (unsigned count = random() % 2 == 0 ? 1 : 1 + random() % 6; count > 0; --count) {
        const std::size_t v = random() % variables;
        const std::size_t unit = random() % 4 == 0 ? 1 : 4;
        const std::size_t size = step % 7 == 0 ? sizes[v] : unit * (random() % (sizes[v] / unit + 1));
        const std::size_t offset = random() % (sizes[v] - size + 1) / unit * unit;
        auto& bytes = values.emplace_back(size, static_cast<unsigned char>(random()));
        for (std::size_t i = 0; i < std::min<std::size_t>(size, 100); ++i) bytes[i] += i;
        std::copy(bytes.begin(), bytes.end(), model[v].begin() + static_cast<long>(offset));
        pieces.push_back({{cuconst::detail::place_of(placeholders.back()[v]), sizes[v]},
                          offset,
                          bytes.data(),
                          size,
                          nullptr});
      }
      const cuconst::where route = random() % 4 == 0 ? scatter_if_any(on) : cuconst::where(on);
      cuconst::detail::write(pieces.data(), pieces.size(), cuconst::detail::access::inner(route));
      values.clear();

      if (step % 20 == 19) add_file();
      const std::size_t v = random() % variables;
      const unsigned char* copy = on_device(
          *placeholders[step % 20 == 19 ? placeholders.size() - 1 : random() % placeholders.size()][v]);
      files.back().launch(on, [&wrong, copy, wanted = model[v]] {
        wrong += std::equal(wanted.begin(), wanted.end(), copy) ? 0 : 1;
      });
    }
    fake::finish_all(seed);
    EXPECT_EQ(wrong, 0);
    for (const auto& in_file : placeholders) {
      for (std::size_t v = 0; v < variables; ++v) {
        ASSERT_TRUE(std::equal(model[v].begin(), model[v].end(), on_device(*in_file[v])));
      }
    }
    ASSERT_EQ(fake::violations(), std::vector<std::string>{});
  }
}
