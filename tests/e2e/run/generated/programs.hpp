// Seeded programs that write and read one constant from several streams, threads and graphs. The observer's
// unit tests play them as driver calls, and main.cu plays them on a GPU. Whether one is right is decided here
// by brute force: it is, if each launch reads the same values in every order that CUDA allows.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <map>
#include <random>
#include <set>
#include <vector>

namespace generated {

constexpr int field_count = 3;
constexpr int kernel_count = 2;  // kernel k reads fields k and k + 1
constexpr int thread_count = 2;
constexpr int event_count = 3;  // the last is for captures

enum stream_id { legacy, per_thread, blocking_1, blocking_2, free_1, free_2, trunk, branch, stream_count };

enum class action {
  write,
  waiting_write,
  launch,
  record,
  wait,
  finish_stream,
  finish_event,
  finish_device,
  read_back,    // to pageable memory, on a stream
  begin_graph,  // the calls up to end_graph are captured from `trunk` and `branch`
  end_graph,    // it is launched on `stream`
};

struct call {
  action what;
  int stream = legacy;
  int number = 0;  // of the kernel, of the event, or of the first field
  std::vector<int> values = {};
  int thread = 0;
};

using program = std::vector<call>;

// For each call, the calls that CUDA completes before it.
class order {
 public:
  using set = std::bitset<128>;

  explicit order(const program& calls) {
    for (const call& each : calls) add(each);
  }
  bool is_before(std::size_t one, std::size_t other) const { return before_[other][one]; }

 private:
  static int key_of(const call& of) { return of.stream == per_thread ? -1 - of.thread : of.stream; }
  static bool is_blocking(int key) { return key <= blocking_2; }

  void add(const call& made) {
    const int key = key_of(made);
    set earlier = waited_for_;
    const bool is_on_stream = made.what != action::finish_event && made.what != action::finish_device;
    for (const auto& [other, last] : last_) {
      // Waiting for a blocking stream does not cover the legacy one, though work on it would.
      const bool take_turns = (key == legacy && is_blocking(other)) ||
                              (other == legacy && is_blocking(key) && made.what != action::finish_stream);
      if (is_on_stream ? other == key || take_turns : made.what == action::finish_device) earlier |= last;
    }
    if (made.what == action::wait || made.what == action::finish_event) earlier |= events_[made.number];
    if (made.what == action::end_graph) earlier |= last_[trunk];
    before_.push_back(earlier);
    const set with_it = earlier.set(before_.size() - 1);
    if (is_on_stream) last_[key] = with_it;
    if (made.what == action::record) events_[made.number] = with_it;
    if (made.what == action::begin_graph) last_[trunk] = with_it, last_[branch] = {};
    if (!is_on_stream || made.what == action::waiting_write || made.what == action::finish_stream ||
        made.what == action::read_back)
      waited_for_ |= with_it;
  }

  std::vector<set> before_;
  std::map<int, set> last_;
  std::array<set, event_count> events_;
  set waited_for_;
};

// The values that a launch can find in a field.
inline std::set<int> possible_values(const program& calls, const order& known, std::size_t launch,
                                     int field) {
  std::vector<std::size_t> writes;
  for (std::size_t at = 0; at < calls.size(); ++at) {
    const int index = field - calls[at].number;
    if (index >= 0 && index < int(calls[at].values.size()) && !known.is_before(launch, at))
      writes.push_back(at);
  }
  const auto is_done = [&](std::size_t write) { return known.is_before(write, launch); };
  std::set<int> values;
  if (std::none_of(writes.begin(), writes.end(), is_done)) values.insert(0);
  for (const std::size_t write : writes) {
    const auto replaces_it = [&](std::size_t other) {
      return known.is_before(write, other) && is_done(other);
    };
    if (std::none_of(writes.begin(), writes.end(), replaces_it))
      values.insert(calls[write].values[field - calls[write].number]);
  }
  return values;
}

inline bool is_right(const program& calls) {
  const order known(calls);
  for (std::size_t at = 0; at < calls.size(); ++at) {
    if (calls[at].what != action::launch) continue;
    for (const int field : {calls[at].number, calls[at].number + 1}) {
      if (possible_values(calls, known, at, field).size() > 1) return false;
    }
  }
  return true;
}

class generator {
 public:
  explicit generator(unsigned seed) : random_(seed) {}

  // Calls are added while they leave the program right. A faulty one ends with the first that do not.
  program make(bool right) {
    constexpr std::size_t length = 40;
    for (;;) {
      const std::size_t least = below(length);
      program calls;
      while (calls.size() < length) {
        program longer = calls;
        add_calls(longer);
        if (is_right(longer)) {
          calls = longer;
        } else if (!right && calls.size() >= least) {
          return longer;
        }
      }
      if (right) return calls;
    }
  }

 private:
  int below(std::size_t limit) { return int(random_() % limit); }

  call write_on(int stream, action how = action::write) {
    call made{how, stream, below(field_count)};
    for (int count = 1 + below(field_count - made.number); count > 0; --count)
      made.values.push_back(1 + below(3));
    return made;
  }

  void add_graph(program& to, int stream) {
    const auto join = [&](int from, int into) {
      to.push_back({action::record, from, event_count - 1});
      to.push_back({action::wait, into, event_count - 1});
    };
    to.push_back({action::begin_graph, stream});
    join(trunk, branch);
    for (int count = 2 + below(3); count > 0; --count) {
      const int lane = trunk + below(2);
      if (below(3) == 0) join(trunk + branch - lane, lane);
      to.push_back(below(2) == 0 ? write_on(lane) : call{action::launch, lane, below(kernel_count)});
    }
    join(branch, trunk);
    to.push_back({action::end_graph, stream});
  }

  // Threads take turns as under a mutex: each writes and launches in one turn.
  void add_calls(program& to) {
    const std::size_t first = to.size();
    int thread = to.empty() ? 0 : to.back().thread;
    if (!to.empty() && to.back().what == action::launch) thread = below(thread_count);
    const int stream = below(trunk);
    const int event = below(event_count - 1);
    const int choice = below(24);
    if (choice < 6) to.push_back(write_on(stream));
    if (choice >= 6 && choice < 12) to.push_back({action::launch, stream, below(kernel_count)});
    if (choice >= 12 && choice < 15) to.push_back({action::record, stream, event});
    if (choice >= 15 && choice < 18) to.push_back({action::wait, stream, event});
    if (choice == 18) to.push_back(write_on(legacy, action::waiting_write));
    if (choice == 19) to.push_back({action::finish_stream, stream});
    if (choice == 20) to.push_back({action::finish_event, legacy, event});
    if (choice == 21) to.push_back({action::finish_device});
    if (choice == 22) to.push_back({action::read_back, stream});
    if (choice == 23) add_graph(to, stream);
    for (std::size_t at = first; at < to.size(); ++at) to[at].thread = thread;
  }

  std::mt19937 random_;
};

// An even seed gives a right program, and an odd one a faulty one.
inline program program_of(unsigned seed) { return generator(seed).make(seed % 2 == 0); }

}  // namespace generated
