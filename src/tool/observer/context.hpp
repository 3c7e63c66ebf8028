// Each CUDA context has its own instance of every variable. This holds the copies of one context, judges the
// launches in it, and puts what it finds in the journal.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "tool/observer/module_image.hpp"
#include "tool/observer/siblings.hpp"

namespace cuconst::tool::observer {

struct kernel {
  module_image* module;
  std::string name;
};

class context {
 public:
  // A sighting that is taken back if the write that was missed turns out to have been on its way.
  struct doubt {
    std::uint64_t entry;
    const kernel* reader;
    const sibling_set::copy* newer;
    caller writer;
    std::uint64_t offset;
    char wanted;
  };

  struct tracked_copy {
    sibling_set* siblings;
    sibling_set::copy* copy;
    bool exposed = false;  // the program has its address
    bool escaped = false;  // so has device code, which may write it at any time
    bool has_unseen_write = false;
    std::vector<doubt> doubts = {};
  };

  explicit context(journal& log) : log_(log) {}

  tracked_copy& copy_of(module_image& module, const module_variable& variable);

  // `bytes` is null if they are unseen.
  void write(tracked_copy& to, std::uint64_t offset, std::uint64_t size, const char* bytes,
             const origin& from);
  void launch(const kernel& launched, caller who);
  void unload(const module_image& gone);

 private:
  struct watched_read {
    kernel_read read;
    tracked_copy* used;
    std::uint64_t judged_at = 0;
    std::set<const sibling_set::copy*> reported = {};
  };
  struct watched_kernel {
    std::size_t written_sets = 0;  // when `reads` was last brought up to date
    std::vector<watched_read> reads;
  };

  bool is_written(const module_variable& variable) const;
  bool has_value(const module_variable& variable) const;
  bool has_other_filled_constant(module_image& module, const module_variable& variable) const;
  void note_gaps(const kernel& launched, const watched_kernel& watched);
  void note_if_left_to_kernels(module_image& module, const module_variable& variable);
  void watch_new_reads(const kernel& launched, watched_kernel& watched);
  void judge(const kernel& launched, watched_read& watched, caller who);
  void settle_doubts(tracked_copy& to, std::uint64_t offset, std::uint64_t size, const char* bytes,
                     caller who);

  journal& log_;
  std::unordered_map<std::string, sibling_set> sibling_sets_;
  std::size_t written_sets_ = 0;
  std::unordered_map<const module_variable*, tracked_copy> copies_;
  std::unordered_map<const kernel*, watched_kernel> kernels_;
  std::set<const module_variable*> with_gaps_;
};

}  // namespace cuconst::tool::observer
