// The macros come in the order of their registration, which need not be the order in which the library meets
// them. That decides only which place a doubt names first.
#include "tool/facts/joining.hpp"

#include <map>

#include "names/grouping.hpp"

namespace cuconst::tool {
namespace {

names::origin origin_from(const std::string& name, const shared_declaration& shared) {
  cuconst_declaration declared{};
  declared.size_ = shared.size;
  declared.type_ = shared.type.c_str();
  declared.written_ = shared.written.c_str();
  declared.file_ = shared.file.c_str();
  declared.unit_ = shared.unit.c_str();
  declared.line_ = shared.line;
  declared.flags_ = shared.flags;
  names::origin made = names::origin_named(name, declared);
  made.has_storage = shared.locate != 0;
  return made;
}

}  // namespace

std::vector<sharing> join_copies(const std::string& name, const std::vector<registered_copy>& copies,
                                 bool is_named_to_repair) {
  std::vector<sharing> result(copies.size());
  names::grouping groups;
  std::map<std::string_view, std::size_t> by_linker_name;  // the loader makes such placeholders one
  std::map<std::uint64_t, int> by_size;
  for (std::size_t at = 0; at < copies.size(); ++at) {
    const registered_variable& variable = *copies[at].variable;
    const shared_declaration* shared = copies[at].binary->sharing_of(variable.placeholder);
    if (shared == nullptr) continue;
    const std::string_view symbol = copies[at].binary->host().linker_name(variable.placeholder);
    const auto twin = by_linker_name.find(symbol);
    names::grouping::verdict found = groups.add(
        origin_from(name, *shared), twin != by_linker_name.end() ? twin->second : names::grouping::none);
    if (!symbol.empty()) by_linker_name.emplace(symbol, found.group);
    result[at].group = static_cast<int>(found.group) + 1;
    result[at].doubt = std::move(found.doubt);
    result[at].points_to_code = (shared->flags & CUCONST_POINTS_TO_CODE) != 0;
    by_size.emplace(variable.size, result[at].group);
  }
  for (std::size_t at = 0; at < copies.size() && is_named_to_repair; ++at) {
    if (result[at].group == 0 && copies[at].binary->is_repaired())
      result[at].group = by_size[copies[at].variable->size];
  }
  return result;
}

}  // namespace cuconst::tool
