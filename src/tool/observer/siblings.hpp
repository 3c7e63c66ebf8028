// Tells when a copy is outdated. Its siblings are the copies, in one context, of variables with its name and
// size. It is outdated if it was never written while a sibling was (the rule `split`), if a sibling had the
// same value and has moved on (`stale`), or if a later write went to a sibling that no launch reads
// (`unread`). Each counts only in the fields that the kernel reads.
#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <vector>

#include "tool/device/device_variable.hpp"
#include "tool/observer/contents.hpp"

namespace cuconst::tool::observer {

// Which bytes two copies have had in common, for two that have never been equal as a whole. It is kept for
// one of the two: a byte counts if the other copy had the same there when this one's was written, or got the
// same with its next write. A later meeting is chance, as when a counter passes the other copy's value.
class agreement {
 public:
  // `size` bytes at `offset` have just been written to `written`. A byte of `other` that is no newer than
  // `apart_since` has been in use with a value of its own, and so can only be met by chance.
  static void note_write(const contents& written, agreement& of_written, const contents& other,
                         agreement& of_other, std::uint64_t offset, std::uint64_t size,
                         std::uint64_t apart_since);

  // Whether the other copy has had all these bytes at one time.
  bool covers(std::uint64_t offset, std::uint64_t size) const;

 private:
  std::vector<std::uint8_t> marks_;  // for each byte, once the first is written
};

class module_image;
struct module_variable;

class sibling_set {
 public:
  class copy {
   public:
    copy(std::uint64_t size, std::string_view initial) : value_(size, initial) {}
    const contents& value() const { return value_; }

    module_image* module = nullptr;
    const module_variable* variable = nullptr;
    bool is_read = false;  // some launch may have read it

   private:
    friend class sibling_set;
    // How two copies stand to each other, and since when.
    struct bond {
      bool in_step = false;
      std::uint64_t since = 0;
      // While they are not in step.
      agreement of_older = {};
      agreement of_younger = {};
    };

    contents value_;
    std::vector<bond> bonds_;  // with each copy before this one
  };

  struct lag {
    lag_cause cause;
    const copy* newer;
    differing_bytes values;
    origin from;  // of the write that gave the newer bytes
  };

  copy& add(std::uint64_t size, std::string_view initial);
  void remove(const copy& gone);

  // `bytes` is null if they are unseen.
  void write(copy& to, std::uint64_t offset, std::uint64_t size, const char* bytes, const origin& from);

  // A kernel reads these fields of `used`. Returns the siblings that it lags behind.
  std::vector<lag> read(copy& used, const fields_read& fields);

  const std::list<copy>& copies() const { return copies_; }

  // It advances with each write, and is 0 before the first.
  std::uint64_t time() const { return time_; }

 private:
  static copy::bond& bond_of(copy& one, copy& other);
  static agreement& agreement_of(copy& one, copy& other);
  bool follows_fields() const;
  std::optional<lag> missed_field(copy& used, copy& other, const fields_read& fields) const;

  std::list<copy> copies_;
  std::uint64_t time_ = 0;
};

}  // namespace cuconst::tool::observer
