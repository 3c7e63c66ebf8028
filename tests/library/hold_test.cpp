#include <atomic>
#include <future>
#include <thread>

#include "library/fixture.hpp"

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
          file plugin;
          plugin.declare<int>("third");
          plugin.load();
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
