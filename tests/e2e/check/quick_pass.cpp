// usage: quick_pass FILE...
//
// Judges the files twice: with only the variables that the rules suspect, as `cuconst check` does, and with
// all of them. If the reports differ, it prints both and ends with status 1.
#include <iostream>

#include "tool/facts/gather.hpp"
#include "tool/report/report.hpp"
#include "tool/rules/rules.hpp"

int main(int count, char** words) try {
  using namespace cuconst::tool;
  const std::vector<std::string> paths(words + 1, words + count);
  const auto report_with = [&](variable_filter wanted) {
    return as_json(judge(gather(paths, wanted, [](const std::string&) {}), {}));
  };
  const std::string quick = report_with(is_suspect);
  const std::string full = report_with(everything);
  if (quick == full) return 0;
  std::cout << "The quick pass gives:\n" << quick << "The full pass gives:\n" << full;
  return 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
