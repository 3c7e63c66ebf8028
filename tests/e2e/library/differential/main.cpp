// usage: differential SEED ROUNDS PLUGIN...
// Runs a random program that is right with one copy of each variable, and fails if many copies behave
// otherwise. In each round a thread works on each variable while plug-ins and modules come and go. Between
// rounds, threads race for one variable, or the device is reset.
#include <atomic>
#include <cstdio>
#include <future>

#include "actor.hpp"

namespace {

constexpr int steps_in_a_round = 60;
constexpr unsigned size = sizes[0];

// Runs work(0) to work(count - 1), each on a thread.
void together(int count, const std::function<void(int)>& work) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i)
    threads.push_back(std::async(std::launch::async, [&, i] { MUST(cudaSetDevice(0)), work(i); }));
  for (std::future<void>& each : threads) each.get();
}

// Where threads race, the oracle may have another winner. But one copy would never be seen half written, or
// going back, and a hold would keep its value.
class race {
 public:
  explicit race(world& in) : world_(in), seen_(new_pinned(std::size_t{size} * threads * launches)) {
    for (cudaStream_t& each : streams_) MUST(cudaStreamCreateWithFlags(&each, cudaStreamNonBlocking));
  }

  void on_one_stream(cudaStream_t stream) {
    write(0, stream);
    together(threads, [&](int thread) {
      for (int i = 0; i < launches; ++i) thread == 0 ? write(i + 1, stream) : look(thread, i, stream);
    });
    MUST(cudaDeviceSynchronize());
    for (int thread = 1; thread < threads; ++thread) {
      for (int i = 1; i < launches; ++i) expect(seen(thread, i) >= seen(thread, i - 1), "a value went back");
    }
  }
  void on_own_stream() { on_one_stream(streams_[0]); }

  void with_holds() {
    together(threads, [&](int thread) {
      for (int i = 0; i < launches; ++i) {
        const auto held = cuconst::hold(tiny, std::vector<unsigned char>(size, thread + i), streams_[thread]);
        look(thread, i, streams_[thread]);
      }
    });
    MUST(cudaDeviceSynchronize());
    for (int i = 0; i < threads * launches; ++i)
      expect(seen(i / launches, i % launches) == i / launches + i % launches, "a hold lost its value");
  }

  void on_many_streams() {
    together(threads, [&](int thread) {
      for (int i = 0; i < launches; ++i) write(thread + 1, streams_[thread]);
    });
    MUST(cudaDeviceSynchronize());
    for (int i = 0; i < launches; ++i) look(0, i, streams_[0]);
    MUST(cudaDeviceSynchronize());
    for (int i = 1; i < launches; ++i) expect(seen(0, i) == seen(0, 0), "the copies were left different");
  }

 private:
  static constexpr int threads = 3;
  static constexpr int launches = 100;

  static void expect(bool is_true, const char* otherwise) {
    if (!is_true) throw std::runtime_error(otherwise);
  }
  void write(int value, cudaStream_t stream) {
    const std::vector<unsigned char> same(size, value);
    MUST(world_.permanent(value).upload(world_.permanent(value).symbol(0), same.data(), size, 0, stream));
  }
  bytes room_of(int thread, int launch) const {
    return seen_ + std::size_t{size} * (thread * launches + launch);
  }
  void look(int thread, int launch, cudaStream_t stream) {
    MUST(world_.any(thread + launch).launch(0, {nullptr, room_of(thread, launch), 0, size, false}, stream));
  }
  int seen(int thread, int launch) const {
    const unsigned char* const first = room_of(thread, launch);
    expect(std::count(first, first + size, *first) == size, "a kernel saw a half-written value");
    return *first;
  }

  world& world_;
  bytes seen_;
  cudaStream_t streams_[threads] = {};
};

// With one copy, a program would bring the values back by hand.
void reset(world& all, std::vector<actor>& actors, bool restores) {
  std::vector<std::vector<unsigned char>> values;
  for (int which = 0; which < variable_count; ++which) {
    actors[which].drop_graphs();
    MUST(all.oracle.download(values.emplace_back(sizes[which]).data(), all.oracle.symbol(which), sizes[which],
                             0, nullptr));
  }
  all.unload_modules();
  MUST(cudaDeviceSynchronize());
  MUST(cudaDeviceReset());
  all.allocate();
  if (restores) cuconst::restore();
  for (int which = 0; which < variable_count; ++which) {
    if (restores)
      MUST(all.oracle.upload_and_wait(all.oracle.symbol(which), values[which].data(), sizes[which], 0));
    MUST(cudaDeviceSynchronize());
    actors[which].allocate();
    actors[which].look_everywhere();
    if (!restores) actors[which].write_whole();
  }
}

void run(unsigned seed, int rounds, world& all) {
  std::mt19937 random(seed);
  std::vector<actor> actors;
  actors.reserve(variable_count);
  all.allocate();
  for (int which = 0; which < variable_count; ++which) actors.emplace_back(all, which, random()).allocate();
  for (int round = 0; round < rounds; ++round) {
    together(variable_count + 1, [&](int thread) {
      if (thread == variable_count) {
        for (int i = 0; i < 2; ++i) all.load_or_unload(random()), all.attach_or_detach(random());
        return;
      }
      for (int step = 0; step < steps_in_a_round; ++step) actors[thread].step();
      actors[thread].look_everywhere();
    });
    const unsigned interlude = random() % 24;
    if (interlude < 2) reset(all, actors, interlude == 0);
    if (interlude < 2 || interlude > 5) continue;
    race threads(all);
    if (interlude == 2) threads.on_one_stream(cudaStreamLegacy);
    if (interlude == 3) threads.on_own_stream();
    if (interlude == 4) threads.with_holds();
    if (interlude == 5) threads.on_many_streams();
    actors[0].write_whole();
  }
  MUST(cudaDeviceSynchronize());
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 4) return std::puts("usage: differential SEED ROUNDS PLUGIN..."), 2;
  try {
    world all({arguments + 3, arguments + count});
    run(std::atoi(arguments[1]), std::atoi(arguments[2]), all);
  } catch (const std::exception& problem) {
    return std::printf("seed %s: %s\n", arguments[1], problem.what()), 1;
  }
}
