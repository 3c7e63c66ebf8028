// A whole name always wins, so `gain` is the global variable even if a namespace has one too.
#include "tool/fix/share_option.hpp"

#include <map>
#include <stdexcept>

#include "names/identity.hpp"
#include "names/names.hpp"
#include "tool/fix/declarations.hpp"
#include "tool/util/name_patterns.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::fix {
namespace {

using names_by_bare_name = std::map<std::string, std::set<std::string>>;

std::vector<std::string> names_that_fit(const std::string& typed, const std::set<std::string>& namesakes) {
  std::map<names::fit, std::vector<std::string>> by_fit;
  for (const std::string& each : namesakes)
    by_fit[std::max(names::match(typed, each), names::match(typed, names::stem(each)))].push_back(each);
  by_fit.erase(names::fit::none);
  return by_fit.empty() ? std::vector<std::string>() : by_fit.rbegin()->second;
}

std::vector<std::string> meaning_of(const std::string& typed, const names_by_bare_name& known) {
  std::vector<std::string> found;
  const auto namesakes = known.find(bare_name(names::without_spaces(typed)));
  if (namesakes != known.end()) found = names_that_fit(typed, namesakes->second);
  if (found.size() > 1) {
    throw std::runtime_error("--share: '" + typed + "' may be " + listed(found, found.size()) +
                             "; give the whole name, or a pattern for them all");
  }
  if (!found.empty()) return found;
  const name_patterns pattern({typed});
  std::vector<std::string> bare_names;
  for (const auto& [bare, whole_names] : known) {
    bare_names.push_back(bare);
    std::copy_if(whole_names.begin(), whole_names.end(), std::back_inserter(found),
                 [&](const std::string& each) { return pattern.matches(each); });
  }
  if (!found.empty()) return found;
  const std::string guess = closest_to(bare_name(typed), bare_names);
  throw std::runtime_error("--share: the program has no variable '" + typed + "'; " +
                           (guess.empty() ? "'cuconst list' prints their names"
                                          : "did you mean '" + *known.at(guess).begin() + "'?"));
}

}  // namespace

std::set<std::string> variables_named(const std::vector<std::string>& lists,
                                      const std::vector<variable>& variables) {
  names_by_bare_name known;
  for (const variable& each : variables) known[bare_name(each.name)].insert(each.name);
  std::set<std::string> named;
  for (const std::string& list : lists) {
    const std::vector<std::string> items = names::split_list(list);
    if (items.empty()) throw std::runtime_error("--share was given no name");
    for (const std::string& typed : items) {
      for (std::string& each : meaning_of(typed, known)) named.insert(std::move(each));
    }
  }
  return named;
}

}  // namespace cuconst::tool::fix
