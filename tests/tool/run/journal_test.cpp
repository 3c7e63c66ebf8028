// The journal must survive its process, and must not pass a torn record off as whole.
#include "tool/run/journal.hpp"

#include <csignal>

#include "tool/test_folder.hpp"

namespace cuconst::tool {
namespace {

TEST(journal, keeps_what_a_killed_process_saw) {
  const test_folder folder;
  const auto be_killed = [&] {
    journal log(folder.path);
    log.totals().launches = 3;
    sighting seen;
    seen.kernel = std::string("a\0\n\xff", 4);
    seen.write_stack = {{"app", 5}};
    log.add(seen);
    log.withdraw(log.add(seen));
    observed_call refused;
    refused.pointee.copy.device_name = "v";
    log.add(refused);
    raise(SIGKILL);
  };
  EXPECT_DEATH(be_killed(), "");
  EXPECT_DEATH(be_killed(), "");
  const journal_content content = read_journal(folder.path);
  EXPECT_EQ(content.totals.launches, 6);
  ASSERT_EQ(content.sightings.size(), 2);
  EXPECT_EQ(content.sightings[1].kernel, std::string("a\0\n\xff", 4));
  EXPECT_EQ(content.sightings[1].write_stack.at(0).address, 5);
  EXPECT_EQ(content.refused_calls.at(1).pointee.copy.device_name, "v");
}

TEST(journal, counts_a_torn_record_as_lost) {
  const test_folder folder;
  journal(folder.path).add(sighting());
  ASSERT_EQ(std::system(("truncate -s -1 '" + folder.path + "'/*.sighting").c_str()), 0);
  const journal_content content = read_journal(folder.path);
  EXPECT_TRUE(content.sightings.empty());
  EXPECT_EQ(content.totals.lost_entries, 1);
}

}  // namespace
}  // namespace cuconst::tool
