// Each cure is offered only where it is one. Each test starts from a header constant that one file writes.
#include "tool/rules/advice.hpp"

#include <gtest/gtest.h>

namespace cuconst::tool {
namespace {

class Advice : public testing::Test {
 protected:
  Advice() {
    read().declaration = written().declaration = {"/src/x.cuh", 3};
    what.severity = severity::error;
    what.writers = written().writers = {party{}};
  }

  copy& read() { return of.copies[0]; }
  copy& written() { return of.copies[1]; }

  bool fix_has(const std::string& text) {
    what.variable = of.name;
    what.one_line_cures = false;
    advise(what, of, {&read(), &written()});
    return what.fix.find(text) != std::string::npos;
  }

  variable of{"sim::taps", {copy(), copy()}};
  finding what;
};

TEST_F(Advice, GivesTheOneLineAndTheRelink) {
  EXPECT_TRUE(fix_has("add CUCONST_SHARE(taps); after its declaration"));
  EXPECT_TRUE(fix_has("$(cuconst link-flags --share sim::taps)"));
  EXPECT_TRUE(what.one_line_cures);
  of.name = "sim::v<sim::unit, 2>";
  EXPECT_TRUE(fix_has("CUCONST_SHARE(v<sim::unit, 2>);"));
  EXPECT_TRUE(fix_has("--share 'sim::v<sim::unit, 2>')"));
  of.name = "$(date)";
  EXPECT_TRUE(fix_has("CUCONST_SHARE(NAME);"));
  EXPECT_TRUE(fix_has("--share '$(date)')"));
}

TEST_F(Advice, NeverRelinksANameThatMayFitAnotherVariable) {
  of.copies.push_back(written());
  EXPECT_TRUE(fix_has("--share"));
  of.copies[2].declaration = {"/src/blur.cu", 1};
  EXPECT_FALSE(fix_has("--share"));
  EXPECT_TRUE(what.one_line_cures);
  for (copy& each : of.copies) each.declaration = {};
  EXPECT_FALSE(fix_has("--share"));
  of.copies[2].writers = {};
  EXPECT_TRUE(fix_has("--share"));
  of.copies[2].initial = 1;
  EXPECT_FALSE(fix_has("--share"));
}

TEST_F(Advice, AWarningAboutCopiesThatMayBeUnrelatedSaysSo) {
  what.severity = severity::warning;
  EXPECT_FALSE(fix_has("if the copies are meant to be one"));
  read().declaration = {};
  EXPECT_TRUE(fix_has("if the copies are meant to be one"));
}

TEST_F(Advice, DoesNotOfferTheMacroWhereItIsNoCure) {
  read().was_extern = true;
  EXPECT_TRUE(fix_has("build with -rdc=true; or relink"));
  what.writers = {};  // the definition only has an initial value, which the repair does not pass on
  EXPECT_FALSE(fix_has("CUCONST_SHARE") || fix_has("--share"));
}

TEST_F(Advice, OneLineCuresAWriteHoweverItIsSpelled) {
  for (const host_route route : {host_route::symbol, host_route::device_address, host_route::unknown}) {
    what.writers[0].route = route;
    what.writers[0].certain = route == host_route::symbol;
    EXPECT_TRUE(fix_has("-optf cuconst/link.flags"));
    EXPECT_TRUE(what.one_line_cures);
  }
}

TEST_F(Advice, ButAKernelMayWriteThroughAnAddressThatIsOnlyHandedOn) {
  read().constant = written().constant = false;
  what.writers[0].route = host_route::device_address;
  EXPECT_FALSE(fix_has("-rdc"));
  what.writers[0].certain = false;
  EXPECT_TRUE(fix_has("if a kernel writes through its address"));
  EXPECT_FALSE(what.one_line_cures);
}

TEST_F(Advice, SeveralUploadsMayDifferOnPurpose) {
  of.copies.push_back(written());
  advise(what, of, {&read(), &written(), &of.copies[2]});
  EXPECT_EQ(what.fix.find("if the copies are meant to be one"), 0U) << what.fix;
}

TEST_F(Advice, AsksForNoStepThatIsDone) {
  read().has_library = written().has_library = true;
  EXPECT_TRUE(fix_has("after its declaration, and include <cuconst/declare.hpp>;"));
  read().header_has_macro = written().header_has_macro = true;
  EXPECT_TRUE(fix_has("after its declaration;"));
  read().repair = written().repair = repair_state::shared;
  EXPECT_FALSE(fix_has("relink"));
  read().holds_code = answer::yes;
  EXPECT_TRUE(fix_has("-rdc"));
  read().storage = written().storage = storage_kind::device_link;
  EXPECT_FALSE(fix_has("-rdc"));
}

TEST_F(Advice, SaysWhatMustChangeBeforeTheOneLine) {
  read().read_only = true;
  EXPECT_TRUE(fix_has("drop its const, then add"));
  EXPECT_FALSE(what.one_line_cures);
}

}  // namespace
}  // namespace cuconst::tool
