// Where a split could go unseen, the report says so.
#include <map>

#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

// Machine code can hide a kernel's read of a constant, and does not tell its reads of a __device__ variable
// from its writes.
bool may_hide_a_split(const variable& of) {
  std::map<std::pair<bool, std::uint64_t>, int> written;
  for (const copy& each : of.copies) written[{each.constant, each.size}] += each.writers.empty() ? 0 : 1;
  const bool has_defined_value =
      any(of.copies, [](const copy& each) { return !each.was_extern && each.initial != 0; });
  return std::any_of(of.copies.begin(), of.copies.end(), [&](const copy& each) {
    if (!each.lacks_ptx() || each.is_shared_by_repair() || each.by_macro.is_written || each.is_open() ||
        each.idle_writer || any(each.writers, is_host))
      return false;
    const int others = written[{each.constant, each.size}] - (each.writers.empty() ? 0 : 1);
    return (others != 0 || (each.was_extern && has_defined_value)) &&
           (each.constant ? each.has_kernels && each.readers.empty() : any(each.readers, is_kernel));
  });
}

// It would be a finding, were it not that a file that is not at hand may write it.
bool waits_for_another_file(const variable& of) {
  const bool one_is_written = any(of.copies, [](const copy& each) { return !each.writers.empty(); });
  return any(of.copies, [&](const copy& each) {
    const bool is_empty = each.constant && !each.read_only && each.initial == 0;
    return each.is_exported() && !each.is_shared() && each.writers.empty() && !each.readers.empty() &&
           (one_is_written || is_empty);
  });
}

// A function that returns a reference to its static hides its callers' uses, unless it is inlined.
bool is_static_out_of_sight(const variable& of) {
  return any(of.copies, [](const copy& each) {
    return each.is_in_function() && each.initial == 0 && !each.lacks_ptx() && !each.writers.empty() &&
           !any(each.writers, is_certain);
  });
}

// A copy whose address goes out of sight is never called unwritten, though nothing shows that it is written.
bool is_excused_by_its_address(const variable& of) {
  return any(of.copies, [&](const copy& each) {
    // Without a writer, it is another variable that has its address, and kernels read it through that.
    const bool may_be_read = is_only_lent(each) || each.writers.empty() || !each.readers.empty();
    return each.upload == upload_doubt::lost_address && may_be_read && any(of.copies, [&](const copy& other) {
             return &other != &each && any(other.writers, is_host) && other.constant == each.constant &&
                    kinship_of(each, other) != kinship::unrelated;
           });
  });
}

}  // namespace

void add_split_gaps(const variable& of, judgement& so_far) {
  std::vector<variable_gap>& to = so_far.gaps;
  if (!may_hide_a_split(of)) {
    // Every read shows.
  } else if (any(of.copies, [](const copy& each) { return each.code == module_code::old_machine_code; })) {
    to.push_back(
        {&gaps::old_architecture, "some copies of ",
         " are never written by the host and lie in modules that have only machine code for a card older "
         "than sm_70, which cannot be read; build with PTX for a full verdict"});
  } else {
    to.push_back({&gaps::no_ptx, "some copies of ",
                  " are never written by the host and lie in modules without PTX, "
                  "where a read can go unseen; build with PTX for a full verdict"});
  }
  if (waits_for_another_file(of)) {
    to.push_back({&gaps::exported, "no verdict on ",
                  ": -rdc exports the symbol, so a file that was not checked may write it; check the whole "
                  "linked program"});
  }
  if (is_static_out_of_sight(of)) {
    to.push_back({&gaps::lent_address, "no verdict on ",
                  ": each file has its own copy of this static, and kernels use it through its address; a "
                  "build without -G may tell"});
  }
  const auto misses_upload = [](const copy& each) {
    return each.upload == upload_doubt::uncalled && !each.is_shared_by_repair() &&
           any(each.readers, is_certain_kernel);
  };
  if (any(of.copies, misses_upload)) {
    to.push_back({&gaps::uncalled_upload, "a kernel reads a copy of ",
                  " that only an uncalled function uploads; call it, unless the initial value is meant"});
  }
  if (of.may_lack_copies) {
    to.push_back(
        {&gaps::dropped_by_clang, "no verdict on ",
         ": clang drops a static copy that its file's host code never names, and kernels there read the "
         "initial value; if a header declares it, check a build without the static, or share it"});
  }
  if (so_far.is_empty() && is_excused_by_its_address(of)) {
    to.push_back({&gaps::lost_address, "no verdict on ",
                  ": the address of a copy is handed on or kept in a table, and nothing shows that this copy "
                  "is written as another is; 'cuconst run' may tell"});
  }
}

}  // namespace cuconst::tool
