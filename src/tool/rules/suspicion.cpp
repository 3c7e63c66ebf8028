// The quick pass. Unpacking device code and reading debug information are most of the cost of a check, so
// they are done only for a variable that some rule suspects. Each rule is asked twice, with the facts so far:
//
//   1. Sizes, storage, sharing, mistakes, and the host's readers and writers. `knows_kernels` is false.
//   2. Also initial values, the form of the device code, and every kernel that has a use of a copy.
//
// Neither has any name, line or declaration. A variable goes on if any rule suspects it, and then every rule
// judges it. So a test that is too wide costs time, and one that is too narrow loses findings.
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

bool host_may_write(const copy& each) { return any(each.writers, is_host); }
bool may_be_uploaded(const copy& each) { return host_may_write(each) || each.by_macro.is_written; }

bool host_leaves_doubt(const variable& of) {
  const bool one_is_written = any(of.copies, host_may_write);
  return any(of.copies, [&](const copy& each) {
    if (may_be_uploaded(each) || each.unseen == unseen_users::anyone || !each.has_storage()) return false;
    if (each.read_only) return one_is_written || each.was_extern;
    return each.constant || of.copies.size() > 1;
  });
}

// This is narrower than `unwritten` in one case. Without PTX, that rule notes an empty constant even if no
// kernel is seen to use it. The quick pass lets such a variable go.
bool kernels_leave_doubt(const variable& of) {
  const auto is_upload = [](const party& who) { return is_host(who) && who.certain; };
  const auto is_updated = [](const copy& each) { return any(each.writers, is_certain_kernel); };
  const bool one_is_written = any(of.copies, [](const copy& each) { return !each.writers.empty(); });
  const bool host_writes_one = any(of.copies, [&](const copy& each) { return any(each.writers, is_upload); });
  const bool kernels_write_several = count_if(of.copies, is_updated) > 1;
  return any(of.copies, [&](const copy& each) {
    if (may_be_uploaded(each)) return false;
    if (is_updated(each)) return host_writes_one || kernels_write_several;
    if (each.lacks_ptx() && one_is_written) return true;
    const bool needs_a_value = each.initial == 0 && (each.constant || each.was_extern);
    return !each.readers.empty() && (one_is_written || needs_a_value);
  });
}

}  // namespace

bool is_suspect(const variable& of) {
  return any(all_rules(), [&](const rule& each) { return each.suspects != nullptr && each.suspects(of); });
}

bool may_use_unwritten_copy(const variable& of) {
  return of.knows_kernels ? kernels_leave_doubt(of) : host_leaves_doubt(of);
}

}  // namespace cuconst::tool
