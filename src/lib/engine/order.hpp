// Keeps writes in order: on the host by turns and holds, and on the GPU by events. order.cpp explains how.
#pragma once

#include "sites.hpp"

namespace CUCONST_LIB {

// The turn of some variables, all taken at once, with their copies found as far as is wanted.
class turn {
 public:
  // The targets are in the order of their states' addresses. With a stream to write on, this also waits for
  // other threads' holds, and throws a failure where waiting could never help.
  turn(engine& engine, const target* first, std::size_t count, const reach& wanted,
       stream_handle writing_on = nullptr);
  turn(engine& engine, variable_state& here, const reach& wanted = {}, stream_handle writing_on = nullptr);

 private:
  // Apart from the rest, so that they are let go when a constructor throws.
  struct locks {
    ~locks() { unlock(); }
    void lock();
    void unlock();
    const target* begin() const { return first; }
    const target* end() const { return first + count; }

    const target* first;
    std::size_t count;
    bool are_locked = false;
  };

  void take(const reach& wanted, stream_handle writing_on);
  void lock_and_refresh();
  variable_state* held_by_another(stream_handle writing_on) const;
  template <class Step>
  void for_each(Step step) const;

  engine& engine_;
  const target only_;
  locks locks_;
};

enum class write_kind { plain, hold, graph };

// These need the turn. The first two go around the transfers of a write.
void order_before_write(engine& engine, const target& written, const lane& stream, write_kind kind);
void order_after_write(const target& written, const lane& stream, write_kind kind);
// Makes the stream wait for all that is queued for the variable.
void order_after_all(variable_state& here, const stream_facts& stream);
// Makes the host do so.
void wait_for_writes(variable_state& here);

// What a captured write must leave with its graph, if anything.
token captured_end_token(variable_state& here, const stream_facts& captured);

struct hold {
  lane stream;
  vector<target> targets;
  shared_ptr<gpu_context> device;
};

// Needs the turn.
hold* begin_hold(const lane& stream, const target* first, std::size_t count);

// The rest takes the turn itself.

// Finds the copies nearby or, if there is none, those of other plug-ins.
void find_some_copy(engine& engine, variable_state& here, const cuconst_image* caller);

// Calls `look` with the turn. It returns what is wrong with the copies, if anything. But another stream may
// be in the middle of a write, so that counts, as a failure, only if `look` says it again after all writes
// are over.
void confirm_at_rest(engine& engine, variable_state& here, callback<std::string> look);

// Waits for all that is queued for the variable, with the turn taken only for a moment. `and_reads` adds the
// queued reads of attached modules' copies.
void wait_for_writes(engine& engine, variable_state& here, bool and_reads = false);

}  // namespace CUCONST_LIB
