// What declarations do to an outdated read, and what the report says about the run as a whole.
#include <gtest/gtest.h>

#include "tool/report/report.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

class LaunchRules : public testing::Test {
 protected:
  LaunchRules() {
    read.outdated.declaration = read.newer.declaration = {"/src/world.cuh", 4};
    read.newer_has_readers = true;
  }

  std::string verdict() const {
    run_facts facts;
    facts.outdated_reads = {read};
    std::string text;
    for (const finding& each : judge(facts, {}).findings) {
      text += std::string(each.rule) + " " + std::string(name_of(each.severity));
    }
    return text;
  }

  const place elsewhere{"/src/b.cu", 4};
  outdated_read read;
};

TEST_F(LaunchRules, ASplitIsAnErrorIfItIsOneVariableOrTheValueGoesNowhere) {
  EXPECT_EQ(verdict(), "split error");
  read.outdated.declaration = read.newer.declaration = {};
  EXPECT_EQ(verdict(), "split warning");
  read.outdated.was_extern = true;
  EXPECT_EQ(verdict(), "split error");
  read.outdated.was_extern = read.newer_has_readers = false;
  EXPECT_EQ(verdict(), "split error");
  read.reader.certain = false;
  EXPECT_EQ(verdict(), "split warning");
}

TEST_F(LaunchRules, UnrelatedVariablesSplitOnlyIfTheReaderIsStuckWithZeros) {
  read.newer.declaration = elsewhere;
  EXPECT_EQ(verdict(), "split warning");
  read.host_uses_outdated = true;
  EXPECT_EQ(verdict(), "");
  read.host_uses_outdated = false;
  read.outdated.declaration = read.newer.declaration = {};
  read.outdated.initial = 1;
  EXPECT_EQ(verdict(), "");
}

TEST_F(LaunchRules, StaleIsAWarningAndNeedsRelatedCopies) {
  read.cause = lag_cause::missed_write;
  EXPECT_EQ(verdict(), "stale warning");
  read.newer.declaration = elsewhere;
  EXPECT_EQ(verdict(), "");
}

TEST_F(LaunchRules, AnUploadThatNoLaunchReadsNeedsOneDeclarationOrNoOtherPurpose) {
  read.cause = lag_cause::unread_sibling;
  EXPECT_EQ(verdict(), "unread warning");
  read.newer.declaration = elsewhere;
  EXPECT_EQ(verdict(), "");
  read.outdated.declaration = read.newer.declaration = {};
  EXPECT_EQ(verdict(), "");
  read.newer_has_kernel = true;
  EXPECT_EQ(verdict(), "unread warning");
}

TEST_F(LaunchRules, ARunTimeModuleIsRelatedOnlyByItsInitialValue) {
  read.outdated_is_loaded_by_hand = true;
  EXPECT_EQ(verdict(), "other-module warning");
  read.outdated.initial = 1;
  EXPECT_EQ(verdict(), "");
}

journal_content run_with_launches(std::uint64_t all, std::uint64_t judged) {
  journal_content journal;
  journal.totals.processes = 1;
  journal.totals.launches = all;
  journal.totals.judged_launches = judged;
  return journal;
}

TEST_F(LaunchRules, ManyProcessesGiveOneFindingEvenIfTheProgramHasGone) {
  sighting seen;
  seen.cause = lag_cause::missed_write;
  seen.kernel = "_Z4fallPi";
  seen.outdated = {{"/gone/app", 1}, "_ZN3sim7gravityE", "fall.cu"};
  seen.newer = {{"/gone/app", 2}, "_ZN3sim7gravityE", ""};
  seen.values.first = {4, {0}, {9}};
  journal_content journal = run_with_launches(6, 6);
  journal.totals.processes = 2;
  journal.totals.writes = 3;
  journal.sightings = {seen, seen};
  EXPECT_EQ(as_text(judge(gather_run(journal), {}), false),
            "/gone/app: warning: fall reads a copy of 'sim::gravity' that missed a later write [stale]\n"
            ">>> written in a module of app\n"
            ">>> read by fall in fall.cu\n"
            ">>> at byte 4 the copy that was read has 00, and the one that was written has 09\n"
            ">>> the two copies held the same bytes before that write\n"
            "fix: if the copies are meant to be one, add CUCONST_SHARE(gravity); after its declaration, "
            "include <cuconst/declare.hpp>, and build with "
            "-I cuconst/include cuconst/cuconst.cpp -optf cuconst/link.flags; "
            "or relink with $(cuconst link-flags --share sim::gravity)\n\n"
            "note: to share 'sim::gravity' without editing by hand, rebuild with -g and run: "
            "cuconst fix --apply --share sim::gravity /gone/app\n"
            "cuconst: 0 errors and 1 warning for 6 launches and 3 writes to variables in 2 processes\n");
}

std::string text_about(hazard::form kind, bool certain = true, const std::string& module_file = "/gone/app") {
  hazard seen;
  seen.kind = kind;
  seen.copy = {{module_file, 1}, "gain", "fall.cu"};
  seen.kernel = "_Z4fallPi";
  seen.certain = certain;
  seen.values.first = {4, {0}, {9}};
  seen.device = 1;
  journal_content journal = run_with_launches(1, 1);
  journal.hazards = {seen, seen};
  return as_text(judge(gather_run(journal), {}), false);
}

TEST_F(LaunchRules, EachHazardHasOneFindingWithItsWeightAndItsCure) {
  using form = hazard::form;
  const auto expect = [](const std::string& text, const std::vector<std::string>& parts) {
    for (const std::string& part : parts)
      EXPECT_NE(text.find(part), std::string::npos) << part << "\n" << text;
  };
  expect(text_about(form::race_with_launch), {"[race]", "cuconst::hold(gain", "1 error and 0"});
  expect(text_about(form::race_between_writes, false), {"[race]", "does not show", "0 errors and 1"});
  expect(text_about(form::race_between_calls), {"[race]", "mutex", "0 errors and 1"});
  expect(text_about(form::other_device),
         {"written on device 0, but never on device 1 [other-device]", "all_devices",
          "from byte 4 on, it has 00 on device 1, and 09 on device 0"});
  expect(text_about(form::other_context), {"[other-device]", "in each context"});
  expect(text_about(form::reset), {"[reset]", "cuconst::restore()", "CUCONST_SHARE(gain)"});
  expect(text_about(form::dead_source), {"[graph-source]", "cuconst::set(gain", "1 error and 0"});
  expect(text_about(form::only_zeros), {"note: kernels read only zeros from 'gain'", "no findings"});

  const std::string in_loaded_module = text_about(form::race_with_launch, true, "");
  expect(in_loaded_module, {"run-time module 1", "kernel parameter"});
  EXPECT_EQ(in_loaded_module.find("CUCONST_SHARE"), std::string::npos);
}

TEST_F(LaunchRules, ARunThatJudgedNoKernelIsNotClean) {
  const auto unjudged = [](const journal_content& journal) {
    return judge(gather_run(journal), {}).unjudged.size();
  };
  EXPECT_EQ(unjudged(run_with_launches(0, 0)), 1);
  EXPECT_EQ(unjudged(run_with_launches(5, 0)), 1);
  journal_content journal = run_with_launches(5, 1);
  EXPECT_EQ(unjudged(journal), 0);
  EXPECT_NE(as_text(judge(gather_run(journal), {}), false).find("only partly judged: 4 launches"),
            std::string::npos);
  journal.unjudged = {"no CUPTI", "no CUPTI"};
  EXPECT_EQ(unjudged(journal), 1);
}

}  // namespace
}  // namespace cuconst::tool
