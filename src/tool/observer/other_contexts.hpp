// The values that constants were given in each context, those that have ended included. A context that never
// got one is compared with them.
#pragma once

#include <map>
#include <optional>

#include "tool/observer/contents.hpp"

namespace cuconst::tool::observer {

class context;

class other_contexts {
 public:
  struct written_value {
    int device;
    const contents* live;
    const context* owner;
    std::optional<contents> lost = {};  // once its context has ended
    call_stack ended_by = nullptr;

    const contents& value() const { return lost ? *lost : *live; }
  };

  // `variable` is a module_variable's `identity`. `value` must stay until one of the next two is called.
  void add(std::uint64_t variable, int device, const context& owner, const contents& value) {
    values_.emplace(variable, written_value{device, &value, &owner});
  }
  void remove(std::uint64_t variable, const contents& value) {
    erase_where(variable, [&](const written_value& each) { return each.live == &value; });
  }
  void lose(std::uint64_t variable, int device, const contents& value, const call_stack& ended_by) {
    erase_where(variable, [&](const written_value& each) {
      return each.live == &value || (each.lost && each.device == device);
    });
    values_.emplace(variable, written_value{device, nullptr, nullptr, value, ended_by});
  }

  // What this device has lost, or else any other context's value, or null.
  const written_value* find(std::uint64_t variable, int device, const context& asking) const {
    const written_value* found = nullptr;
    for (auto [each, end] = values_.equal_range(variable); each != end; ++each) {
      if (each->second.owner == &asking) continue;  // one image can be loaded twice
      if (found == nullptr || (each->second.lost && each->second.device == device)) found = &each->second;
    }
    return found;
  }

 private:
  template <class Test>
  void erase_where(std::uint64_t variable, Test goes) {
    for (auto [each, end] = values_.equal_range(variable); each != end;)
      each = goes(each->second) ? values_.erase(each) : std::next(each);
  }

  std::multimap<std::uint64_t, written_value> values_;
};

}  // namespace cuconst::tool::observer
