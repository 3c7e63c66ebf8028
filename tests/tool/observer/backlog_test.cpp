// Putting calls off changes no finding.
#include <random>

#include "tool/observer/scripted_process.hpp"

namespace cuconst::tool::observer {
namespace {

// Two threads make a few kinds of call at random, on three streams.
class random_program : public scripted_process {
 public:
  random_program(unsigned seed, bool puts_off) : random_(seed) {
    if (puts_off) later.emplace(0);
    const int* const pinned = &sources_[1];
    call_with("cuMemHostAlloc", &pinned, sizeof *pinned, 0);
    for (const handle& each : streams_) {
      if (each != nullptr) call_with("cuStreamCreate", &each, random_() % 2);
    }
    // Findings are made once, so a quiet start leaves them to the calls that are put off.
    for (int step = 0; step < 160; ++step) {
      take_step(step >= 140);
      steps_with_backlog += later->is_empty() ? 0 : 1;
    }
    later->close(process);
  }

  std::string findings() const { return sightings() + sightings(true) + hazards(); }
  auto counts() { return std::tuple(log.totals().launches, log.totals().writes, log.totals().unseen_writes); }

  int steps_with_backlog = 0;

 private:
  void TestBody() override {}

  void take_step(bool may_differ) {
    thread = random_() % 2 == 0 ? &first_thread : &second_thread;
    const handle stream = streams_.at(random_() % streams_.size());
    const file& in = random_() % 2 == 0 ? a : b;
    int& source = sources_.at(random_() % sources_.size());
    const unsigned kind = random_() % 20;
    if (kind < 8) {
      source = may_differ ? static_cast<int>(random_() % 3) : 0;
      call_with("cuLibraryGetGlobal", &in.address, 0, in.library, "v");
      call_with("cuMemcpyHtoDAsync_v2", in.address, &source, sizeof source, stream);
      source = 99;
    } else if (kind < 15) {
      launch_on(stream, in);
    } else if (kind < 19) {
      const std::array others{"cuEventRecord", "cuStreamWaitEvent", "cuStreamSynchronize",
                              "cuMemcpyHtoDAsync_v2"};
      const std::array<std::array<const void*, 4>, 4> arguments{
          {{this, stream},
           {stream, this},
           {stream},
           {handle_number(0x900000), &source, handle_number(4), stream}}};
      call(others.at(kind - 15), arguments.at(kind - 15));
    } else if (may_differ) {
      call_with("cuMemcpyDtoHAsync_v2", &sources_[1], 0x900000, sizeof(int), stream);
    }
  }

  std::mt19937 random_;
  const std::array<handle, 3> streams_{nullptr, handle_number(0x500), handle_number(0x600)};
  std::array<int, 2> sources_ = {};
};

TEST(backlog, gives_the_findings_of_judging_each_call_at_once) {
  std::set<std::string> kinds_of_report;
  for (unsigned seed = 0; seed < 200; ++seed) {
    random_program at_once(seed, false);
    random_program put_off(seed, true);
    ASSERT_EQ(put_off.findings(), at_once.findings()) << "seed " << seed;
    ASSERT_EQ(put_off.counts(), at_once.counts()) << "seed " << seed;
    ASSERT_EQ(at_once.steps_with_backlog, 0);
    ASSERT_GT(put_off.steps_with_backlog, 60);
    kinds_of_report.insert(at_once.findings());
  }
  EXPECT_GT(kinds_of_report.size(), 50);
}

class backlog_test : public scripted_process {};

TEST_F(backlog_test, the_journal_says_while_calls_are_not_judged) {
  later.emplace(0);
  launch(b), launch(b);
  EXPECT_EQ(read_journal(folder.path).totals.cut_short, 1);
  later->catch_up(process);
  EXPECT_EQ(read_journal(folder.path).totals.cut_short, 0);
}

TEST_F(backlog_test, a_launch_is_judged_at_once_when_it_may_carry_an_address) {
  later.emplace(0);
  start_in_step();
  launch(b), launch(b);
  EXPECT_FALSE(later->is_empty());
  expose(b);
  launch(b, b.address);
  EXPECT_TRUE(later->is_empty());
}

}  // namespace
}  // namespace cuconst::tool::observer
