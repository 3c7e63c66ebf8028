// The causes that tests/cases/misuse-refused-calls cannot show.
#include <gtest/gtest.h>

#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

std::string said_of(int status, const std::string& callers_file = "app") {
  run_facts facts;
  refused_call& call = facts.refused_calls.emplace_back();
  call.seen.function = "cudaMemcpyToSymbol";
  call.seen.status = status;
  call.passed = refused_call::argument::variable;
  call.variable = "x";
  call.seen.count = call.subject.size = 4;
  call.subject.binary = "app";
  call.caller.binary = callers_file;
  const finding found = judge(facts, {}).findings.at(0);
  EXPECT_FALSE(found.fix.empty());
  return found.message;
}

TEST(Refused, EachCodeHasItsCauseInPlainWords) {
  for (const auto& [status, cause] : {std::pair(1, "other pointer is not valid"),
                                      {13, "before main"},
                                      {209, "no code for this card"},
                                      {222, "older than the toolkit"},
                                      {400, "stream is not valid"},
                                      {700, "an earlier kernel failed"},
                                      {906, "being captured"},
                                      {999, "error 999"}}) {
    EXPECT_NE(said_of(status).find(cause), std::string::npos) << said_of(status);
  }
  EXPECT_EQ(
      said_of(13, "libx.so"),
      "CUDA refused cudaMemcpyToSymbol for 'x': the variable is in app, which has a CUDA runtime of its own");
}

TEST(Refused, SharingCuresANameOrAPointer) {
  run_facts facts;
  refused_call& call = facts.refused_calls.emplace_back();
  call.seen.status = 13;
  call.variable = "x";
  call.subject.size = 4;
  const auto offers_macro = [&] {
    return judge(facts, {}).findings.at(0).fix.find("CUCONST_SHARE(x)") != std::string::npos;
  };
  for (const auto passed : {refused_call::argument::name, refused_call::argument::pointer}) {
    call.passed = passed;
    EXPECT_TRUE(offers_macro());
  }
  call.subject.holds_code = answer::yes;
  EXPECT_FALSE(offers_macro());
}

}  // namespace
}  // namespace cuconst::tool
