// Each finding says how to make its edit by hand. The report then says once that `cuconst fix` makes those
// edits, with a command line to paste.
#include <set>

#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

// Keeps the order in which they first come.
class distinct_words {
 public:
  void add(const std::string& word) {
    if (!word.empty() && seen_.insert(word).second) words_.push_back(word);
  }
  const std::vector<std::string>& all() const { return words_; }

 private:
  std::set<std::string> seen_;
  std::vector<std::string> words_;
};

// `fix` finds for itself what `check` finds, and asks where the copies could differ on purpose. It has to be
// given the names that only a run shows.
void add_fix_command(const std::vector<std::string>& files, bool is_from_check, const name_patterns& ignored,
                     report& to) {
  distinct_words cured;
  distinct_words named;
  bool needs_debug_information = false;
  for (const finding& each : to.findings) {
    if (!each.fix_cures) continue;
    cured.add(each.variable);
    if (!is_from_check) named.add(each.variable);
    needs_debug_information |= each.declaration.file.empty();
  }
  if (cured.all().empty() || files.empty()) return;
  std::string line = "cuconst fix --apply";
  for (const std::string& name : named.all()) line += " --share " + shell_word(name);
  for (const std::string& pattern : ignored.as_given()) line += " --ignore " + shell_word(pattern);
  for (const std::string& file : files) line += " " + shell_word(starts_with(file, "-") ? "./" + file : file);
  to.fix_command = {line, cured.all(), needs_debug_information};
}

}  // namespace

void offer_fix_command(const std::vector<std::string>& checked, const name_patterns& ignored, report& to) {
  add_fix_command(checked, true, ignored, to);
}

void offer_fix_command_for_run(const name_patterns& ignored, report& to) {
  distinct_words binaries;
  const auto add = [&](const std::string& path) { binaries.add(path.empty() ? "" : shown_path(path)); };
  for (const finding& each : to.findings) {
    if (!each.fix_cures) continue;
    for (const std::vector<party>* parties : {&each.callers, &each.writers, &each.readers}) {
      for (const party& who : *parties) add(who.binary);
    }
  }
  add_fix_command(binaries.all(), false, ignored, to);
}

}  // namespace cuconst::tool
