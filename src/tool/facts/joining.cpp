// As in the library, a copy joins the first group that it surely belongs to or, failing that, the first that
// it may belong to.
#include "tool/facts/joining.hpp"

#include <map>
#include <tuple>

#include "names/identity.hpp"

namespace cuconst::tool {
namespace {

// The library gets the name from the compiler, in a signature of this form.
names::origin origin_from(const std::string& name, const shared_declaration& shared) {
  cuconst_declaration declared{};
  declared.size = shared.size;
  declared.type = shared.type.c_str();
  declared.written = shared.written.c_str();
  declared.file = shared.file.c_str();
  declared.unit = shared.unit.c_str();
  declared.line = shared.line;
  declared.flags = shared.flags;
  names::origin made = names::origin_of(declared, "[with variable = " + name + "]");
  made.has_storage = shared.locate != 0;
  // Compilers differ in the namespaces that they give a type, so the rule asks which one it was.
  if (shared.type.find("[with ") == std::string::npos) made.spelled_by = names::origin::clang;
  return made;
}

struct known_origin {
  names::origin origin;
  sharing result;
};

void place_last(std::vector<known_origin>& known, int& groups) {
  known_origin& next = known.back();
  known_origin* doubtful = nullptr;
  for (known_origin& each : known) {
    if (&each == &next) break;
    const names::relation found = names::relate(each.origin, next.origin);
    if (found.is_one && (next.result.group == 0 || !found.in_doubt)) next.result.group = each.result.group;
    if (found.is_one && !found.in_doubt) return;
    if (found.in_doubt && (doubtful == nullptr || found.is_one)) doubtful = &each;
  }
  if (next.result.group == 0) next.result.group = ++groups;
  if (doubtful == nullptr) return;
  next.result.doubt = names::explain_doubt(doubtful->origin, next.origin);
  if (doubtful->result.doubt.empty()) doubtful->result.doubt = next.result.doubt;
}

}  // namespace

std::vector<sharing> join_copies(const std::string& name, const std::vector<registered_copy>& copies) {
  constexpr std::size_t not_shared = ~std::size_t{0};
  std::vector<known_origin> known;
  std::map<std::tuple<std::string_view, int, std::string_view, std::uint64_t, bool>, std::size_t> repeats;
  std::vector<std::size_t> origins;
  origins.reserve(copies.size());
  int groups = 0;
  for (const registered_copy& copy : copies) {
    const shared_declaration* shared = copy.binary->sharing_of(copy.variable->placeholder);
    origins.push_back(not_shared);
    if (shared == nullptr) continue;
    const auto [repeat, is_new] = repeats.try_emplace(
        {shared->file, shared->line, shared->type, shared->size, shared->locate != 0}, known.size());
    origins.back() = repeat->second;
    if (!is_new) continue;
    known.push_back({origin_from(name, *shared), {}});
    place_last(known, groups);
  }
  std::vector<sharing> result(copies.size());
  for (std::size_t at = 0; at < copies.size(); ++at) {
    if (origins[at] != not_shared) result[at] = known[origins[at]].result;
  }
  return result;
}

}  // namespace cuconst::tool
