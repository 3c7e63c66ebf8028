// Each CUDA context has its own instance of every variable. This holds the copies of one context, judges the
// launches in it, and puts what it finds in the journal.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "tool/observer/module_image.hpp"
#include "tool/observer/other_contexts.hpp"
#include "tool/observer/races.hpp"
#include "tool/observer/siblings.hpp"

namespace cuconst::tool::observer {

// A call that puts work on a stream.
class queued_call {
 public:
  // `kept` is the stack of a call that is over, as of the one that put the work in a graph.
  queued_call(work_order& order, stream& on, stack_recorder& stacks, caller who, call_stack kept = nullptr)
      : order_(order), on_(on), stacks_(stacks), from_{who, std::move(kept)} {}

  caller who() const { return from_.who; }
  const clock& after() const { return on_.after; }
  // Most calls never need their stack.
  const origin& from() {
    if (!from_.stack) from_.stack = stacks_.current();
    return from_;
  }
  queued_access stamped() { return {order_.next_stamp(on_), from()}; }

 private:
  work_order& order_;
  stream& on_;
  stack_recorder& stacks_;
  origin from_;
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
    bool has_unseen_order = false;
    std::optional<origin> last_upload = {};  // whether or not its bytes are known
    std::vector<doubt> doubts = {};
    race_watch races = {};
    std::set<std::pair<const kernel*, hazard::form>> hazards = {};  // that have been reported
    // Entries of the journal that stand only while nothing writes it, or while no launch reads it.
    std::vector<std::uint64_t> while_unwritten = {};
    std::vector<std::uint64_t> while_unread = {};
  };

  context(journal& log, other_contexts& others, int device) : log_(log), others_(others), device_(device) {}

  tracked_copy& copy_of(module_image& module, const module_variable& variable);

  // `bytes` is null if they are unseen.
  void write(tracked_copy& to, byte_span span, const char* bytes, queued_call& call);
  void launch(const kernel& launched, queued_call& call);
  bool has_watched_reads(const kernel& launched) { return !kernels_[&launched].reads.empty(); }
  // Nothing more is known of the copy's value.
  void forget(tracked_copy& of, caller who);
  void escape(tracked_copy& of);
  void unload(const module_image& gone);
  // It is about to be destroyed or reset.
  void end(stack_recorder& stacks);

  // Nothing, if the copy has had a hazard of this kind and kernel. `reader` may be null.
  std::optional<hazard> new_hazard(tracked_copy& of, const kernel* reader, hazard::form kind) const;

 private:
  struct watched_read {
    const kernel_read* read;
    tracked_copy* used;
    std::uint64_t judged_at = 0;
    std::set<std::pair<const sibling_set::copy*, bool>> reported = {};  // and whether as unread
  };
  struct watched_kernel {
    std::optional<std::size_t> written_sets;  // when `reads` was last brought up to date
    std::vector<watched_read> reads;
  };

  bool is_written(const module_variable& variable) const;
  bool has_value(const module_variable& variable) const;
  bool is_poor_guess(module_image& module, const kernel_read& read) const;
  void note_gaps(const kernel& launched, const watched_kernel& watched);
  void note_if_left_to_kernels(module_image& module, const module_variable& variable);
  void note_read(tracked_copy& of);
  void watch_new_reads(const kernel& launched, watched_kernel& watched);
  void add_unseen_uploads(const tracked_copy& used, std::vector<sibling_set::lag>& to) const;
  void judge_by_siblings(const kernel& launched, watched_read& watched, queued_call& call);
  void judge_unwritten(const kernel& launched, const watched_read& watched, queued_call& call);
  bool can_follow_races(tracked_copy& of, const queued_call& call);
  void report(tracked_copy& of, const race& found);
  void store(tracked_copy& to, byte_span span, const char* bytes, const origin& from);
  void settle_doubts(tracked_copy& to, byte_span span, const char* bytes, caller who);
  void withdraw(std::vector<std::uint64_t>& entries);

  journal& log_;
  other_contexts& others_;
  int device_;
  std::unordered_map<std::string, sibling_set> sibling_sets_;
  std::size_t written_sets_ = 0;
  std::unordered_map<const module_variable*, tracked_copy> copies_;
  std::unordered_map<const kernel*, watched_kernel> kernels_;
  std::set<const module_variable*> with_gaps_;
};

}  // namespace cuconst::tool::observer
