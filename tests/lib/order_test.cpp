#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "lib/fixture.hpp"

TEST_F(Library, AHoldOrdersEarlierAndLaterWritesOfOtherStreams) {
  for (const bool with_hold : {false, true}) {
    int wrong = 0;
    for (unsigned seed = 0; seed < 120; ++seed) {
      boot({1, seed % 5 == 0 ? 12000 : 13000});
      const auto copies = in_files<int>(seed % 3 == 0 ? 1 : 2);
      const int* copy = on_device(*copies.back());
      cudaStream_t rival = seed % 2 == 0 ? other : cudaStreamLegacy;
      cuconst::set(*copies[0], 1, rival);
      std::optional<cuconst::hold_guard> held;
      with_hold ? static_cast<void>(held = cuconst::hold(*copies[0], 2, stream))
                : cuconst::set(*copies[0], 2, stream);
      fake::launch(stream, [&] { wrong += *copy != 2 ? 1 : 0; });
      held.reset();
      cuconst::set(*copies[0], 3, rival);
      EXPECT_EQ(fake::calls("cuStreamSynchronize"), 0);
      fake::finish_all(seed);
    }
    EXPECT_EQ(wrong == 0, with_hold);
  }
}

TEST_F(Library, AHoldWaitsForAWriteOnADestroyedStreamWhoseHandleHasComeBack) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    boot({});
    const auto copies = in_files<int>(2);
    cuconst::set(*copies[0], 1, stream);
    fake::recycle(stream);
    if (seed % 2 == 0) cuconst::set(*copies[0], 2, stream);
    static_cast<void>(cuconst::hold(*copies[0], 3, seed % 2 == 0 ? other : stream));
    fake::finish_all(seed);
    ASSERT_TRUE(all_are(copies, 3));
  }
}

TEST_F(Library, TheHolderMayWriteOnTheHeldStreamOnly) {
  const auto copies = in_files<int>(2);
  int& value = *copies[0];
  {
    const auto held = cuconst::hold(value, 1, stream);
    const auto again = cuconst::hold(value, 2, stream);
    cuconst::set(value, 3, stream);
    EXPECT_ERROR("holds it on another stream", cuconst::set(value, 4, other));
    EXPECT_ERROR("holds it on another stream", cuconst::set(value, 4));
    EXPECT_ERROR("not on all devices", cuconst::hold(value, 4, cuconst::all_devices));
    EXPECT_EQ(cuconst::get(value, stream), 3);
  }
  {
    const int waits = fake::calls("cuStreamSynchronize");
    const auto on_stream_0 = cuconst::hold(value, 4);
    EXPECT_EQ(fake::calls("cuStreamSynchronize"), waits);
  }
  cuconst::set(value, 5);
  EXPECT_TRUE(all_are(copies, 5));
}

TEST_F(Library, HoldsTakenInOppositeOrdersAreAnErrorNotADeadlock) {
  int* variables[] = {in_files<int>(1, "a")[0], in_files<int>(1, "b")[0]};
  std::atomic<int> holding{0};
  const auto take_both = [&](int first, cudaStream_t on) {
    const auto held = cuconst::hold(*variables[first], 1, on);
    for (++holding; holding < 2;) std::this_thread::yield();
    return static_cast<bool>(fails_with("batch::hold", [&] { cuconst::set(*variables[1 - first], 2, on); }));
  };
  auto theirs = std::async(std::launch::async, take_both, 0, other);
  const bool ours = take_both(1, stream);
  EXPECT_NE(ours, theirs.get());
}

TEST_F(Library, ManyThreadsHoldWriteReadAndLoadAtOnce) {
  const auto first = in_files<int>(2, "first");
  const auto second = in_files<int>(2, "second");
  std::atomic<int> wrong{0};
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int id = 0; id < 8; ++id) {
    threads.emplace_back([&, id] {
      fake::set_device(0);
      cudaStream_t own = id % 2 == 0 ? fake::new_stream() : cudaStreamPerThread;
      const int* seen[] = {on_device(*first[1]), on_device(*second[1])};
      for (int value = id; value < 4000; value += 8) {
        cuconst::batch both;
        both.set(id < 4 ? *first[0] : *second[0], value).set(id < 4 ? *second[0] : *first[0], value);
        if (id == 7) {
          both.commit(own);
          cuconst::get(*second[0], own);
          file plugin("plugin.cu", built::plain, part_of::plugin);
          const int& own_copy = plugin.declare<int>("second");
          plugin.load();
          if (!CUCONST_DETAIL_IS_WINDOWS) plugin.sees(own_copy, own);
        } else {
          const auto held = both.hold(own);
          fake::launch(own, [=, &wrong] { wrong += *seen[0] != value || *seen[1] != value ? 1 : 0; });
        }
      }
    });
  }
  for (std::thread& each : threads) each.join();
  fake::finish_all();
  EXPECT_EQ(wrong, 0);
}

TEST_F(Library, NoWriteHoldOrLateFileEndsAnotherStreamsCapture) {
  auto copies = in_files<std::array<int, 99>>(9);
  cuconst::set(*copies[0], filled<99>(1), cudaStreamLegacy);
  cuconst::memcpy_to_symbol_async(*copies[0], fake::new_memory(4, CU_MEMORYTYPE_DEVICE), 4, 0,
                                  cudaMemcpyDefault);
  cudaStream_t captured = fake::new_stream(true);
  fake::begin_capture(captured);
  const auto& late = in_plugin<std::array<int, 99>>();
  EXPECT_EQ(files.back().sees(late, stream)[1], 1);
  static_cast<void>(cuconst::hold(*copies[0], filled<99>(2), stream));
  cuconst::set(*copies[0], filled<99>(3), scatter_if_any(other));
  EXPECT_EQ(cuconst::get(*copies[0], other), filled<99>(3));
  EXPECT_ERROR("while a graph is captured", cuconst::set(*copies[0], filled<99>(4)));
  fake::end_capture(captured);
}

TEST_F(Library, AHoldOnTheLegacyStreamThatEndsDuringACaptureStillOrdersLaterWrites) {
  int& value = *in_files<int>(2)[0];
  int seen = 0;
  cudaStream_t captured = fake::new_stream(true);
  {
    const auto held = cuconst::hold(value, 1);
    fake::launch(cudaStreamLegacy, [&seen, copy = on_device(value)] { seen = *copy; });
    fake::begin_capture(captured);
  }
  EXPECT_ERROR("ended during a capture", cuconst::set(value, 2, stream));
  fake::end_capture(captured);
  cuconst::set(value, 2, stream);
  fake::finish(stream);
  EXPECT_EQ(seen, 1);
}

TEST_F(Library, GraphsHoldsAndPlainWritesKeepOutOfEachOthersWay) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    boot({});
    const auto copies = in_files<int>(2);
    int wrong = 0;
    const auto held_launch = [&, copy = on_device(*copies[1])](int value, cudaStream_t on) {
      const auto held = cuconst::hold(*copies[0], value, on);
      fake::launch(on, [=, &wrong] { wrong += *copy != value ? 1 : 0; });
    };
    cuconst::set(*copies[0], 1, other);
    fake::begin_capture(stream);
    held_launch(2, stream);
    CUgraph holding = fake::end_capture(stream);
    fake::begin_capture(stream);
    cuconst::set(*copies[0], 3, stream);
    CUgraph writing = fake::end_capture(stream);

    fake::replay(holding, stream);
    cuconst::set(*copies[0], 4, other);
    fake::replay(holding, fake::new_stream());
    fake::replay(writing, fake::new_stream());
    held_launch(5, fake::new_stream());
    fake::finish_all(seed);
    ASSERT_EQ(wrong, 0);
  }
}

TEST_F(Library, AFirstHoldAfterAnUnseenGraphIsRefused) {
  int& value = *in_files<int>(2)[0];
  fake::begin_capture(stream);
  cuconst::set(value, 1, stream);
  fake::end_capture(stream);
  EXPECT_ERROR("hold the variable once before the capture", cuconst::hold(value, 2, other));
}

TEST_F(Library, TwoStreamsThatWriteTheSameBytesLeaveTheCopiesEqual) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    boot({1, seed % 2 == 0 ? 12000 : 13000});
    const auto copies = in_files<std::array<int, 99>>(4);
    cuconst::set(*copies[0], filled<99>(1), stream);
    cuconst::set((*copies[0])[5], 2, other);
    fake::finish_all(seed);
    ASSERT_TRUE(all_are(copies, *on_device(*copies[0])));
  }
}

TEST_F(Library, AWriteDoesNotWaitForAnotherStreamsWriteOfOtherBytes) {
  const auto copies = in_files<std::array<int, 2>>(2);
  cuconst::preload();
  const fake::gate stalled(stream);
  cuconst::set((*copies[0])[0], 1, stream);
  cuconst::set((*copies[0])[1], 2, other);
  fake::finish(other);
  EXPECT_TRUE(all_are(copies, {0, 2}));
}

// A launch that lands between the transfers of a write would see a new first copy and an old last one.
TEST_F(Library, AnotherThreadsLaunchNeverLandsInTheMiddleOfAWrite) {
  boot({1, 12000, false});
  const auto copies = in_files<int>(8);
  cuconst::set(*copies[0], 0);
  for (cudaStream_t launching : {stream, fake::new_stream(true)}) {
    cudaStream_t writing = launching == stream ? stream : cudaStreamLegacy;
    std::atomic<bool> is_done{false};
    std::atomic<int> torn{0};
    std::thread launcher([&, first = on_device(*copies[0]), last = on_device(*copies[7])] {
      for (fake::set_device(0); !is_done; std::this_thread::yield())
        files.back().launch(launching, [=, &torn] { torn += *first != *last ? 1 : 0; });
    });
    for (int value = 1; value < 2000; ++value) cuconst::set(*copies[0], value, writing);
    is_done = true;
    launcher.join();
    fake::finish_all();
    EXPECT_EQ(torn, 0);
  }
}

// One thread is stuck behind a gate in each of these ways, and this one must still get through.
TEST_F(Library, NobodyWaitsForAThreadThatWaitsForTheGpu) {
  using large = std::array<int, 1 << 20>;
  const auto big_value = std::make_unique<large>();
  for (int way = 0; way < 5; ++way) {
    SCOPED_TRACE(way);
    boot({});
    const auto copies = in_files<int>(2);
    int& value = *copies[0];
    large& big = *in_files<large>(1, "big")[0];
    cuconst::preload();
    cuconst::set(value, 1);
    fake::gate stalled(way == 4 ? cudaStreamLegacy : stream);
    cuconst::memcpy_to_symbol_async(value, fake::new_memory(4, CU_MEMORYTYPE_DEVICE), 4, 0, cudaMemcpyDefault,
                                    stream);
    if (way == 1) *on_device(value) = 9;  // as if that write were half done
    const std::function<void()> ways[] = {
        [&] { cuconst::get(value, stream); }, [&] { cuconst::get(value); },
        [&] { cuconst::restore(); },          [&] { cuconst::set(big, *big_value, stream); },
        [&] { cuconst::set(value, 2); },
    };
    auto stuck = std::async(std::launch::async, [&] { fake::set_device(0), said_by(ways[way]); });
    fake::wait_until_a_thread_waits();
    auto ours = std::async(std::launch::async, [&] { cuconst::set(value, 7, way == 4 ? other : stream); });
    EXPECT_EQ(ours.wait_for(std::chrono::seconds(20)), std::future_status::ready);
    stalled.open();
    ours.get();
    stuck.get();
    fake::finish_all();
    EXPECT_TRUE(way == 4 || all_are(copies, 7));
  }
}

TEST_F(Library, RestoreNeverUndoesAWriteOfAnotherThread) {
  const auto copies = in_files<int>(2);
  cuconst::set(*copies[0], 0);
  std::atomic<bool> done{false};
  std::thread restorer([&] {
    for (fake::set_device(0); !done; std::this_thread::yield()) cuconst::restore();
  });
  int wrong = 0;
  for (int value = 1; value < 500; ++value) {
    cuconst::set(*copies[0], value, stream);
    std::this_thread::yield();
    fake::launch(stream, [=, &wrong, copy = on_device(*copies[1])] { wrong += *copy != value ? 1 : 0; });
    fake::finish_all(value);
  }
  done = true;
  restorer.join();
  EXPECT_EQ(wrong, 0);
}
