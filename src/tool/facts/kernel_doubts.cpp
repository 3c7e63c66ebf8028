// Device code shows what a kernel would do. This weighs whether it does: whether that very kernel ever runs,
// and whether machine code really shows the read.
#include <set>

#include "names/names.hpp"
#include "tool/facts/examine.hpp"

namespace cuconst::tool {
namespace {

// Machine code does not say which constant an indexed load reads. If the module has any other that is worth
// reading, it is taken to be that one.
void drop_explained_guesses(std::vector<examined_copy>& copies) {
  const auto is_guess = [](const device_use& use) { return !use.access.reads; };
  for (examined_copy& each : copies) {
    if (!each.facts.lacks_ptx() || !each.facts.constant || each.may_be_uploaded()) continue;
    if (any(each.device_uses, is_guess) && each.origin.binary->has_other_filled_constant(each.origin)) {
      erase_if(each.device_uses, is_guess);
    }
  }
}

// A kernel from a header is compiled into every file that includes the header. Where one file launches its
// own, the others' are not users.
void drop_unlaunched_twins(std::vector<examined_copy>& copies) {
  std::unordered_map<const std::string*, std::string> printed;
  std::unordered_map<std::string_view, std::vector<std::pair<binary*, const device_use*>>> twins;
  for (const examined_copy& each : copies) {
    for (const device_use& use : each.device_uses) {
      const auto [name, added] = printed.try_emplace(use.kernel);
      if (added) name->second = names::printed(*use.kernel);
      twins[name->second].emplace_back(each.origin.binary, &use);
    }
  }
  std::set<std::string_view> launched;
  for (const auto& [name, uses] : twins) {
    const auto launches = [](const auto& each) {
      return each.first->host().launches().is_launched(each.second->module, *each.second->kernel);
    };
    if (uses.size() > 1 && std::any_of(uses.begin(), uses.end(), launches)) launched.insert(name);
  }
  for (examined_copy& each : copies) {
    erase_if(each.device_uses, [&](const device_use& use) {
      return launched.count(printed[use.kernel]) != 0 &&
             !each.origin.binary->host().launches().is_launched(use.module, *use.kernel);
    });
  }
}

// A kernel never runs if it has no launch, or only one in dead code, as in an unused part of a library. But a
// file that launches nothing at all is taken as a fragment, unless the copy's upload is dead too.
//
// A kernel may never run if it is a template whose instances in several files share a stub, so that the
// runtime picks just one.
void doubt_idle_kernels(std::vector<examined_copy>& copies) {
  std::set<std::pair<const binary*, std::uint64_t>> served;
  for (const examined_copy& each : copies) {
    if (!each.may_be_uploaded()) continue;
    for (const device_use& use : each.device_uses)
      served.emplace(each.origin.binary,
                     each.origin.binary->host().launches().stub_of(use.module, *use.kernel));
  }
  for (examined_copy& each : copies) {
    binary& owner = *each.origin.binary;
    for (device_use& use : each.device_uses) {
      kernel_launches& launches = owner.host().launches();
      const std::uint64_t stub = launches.stub_of(use.module, *use.kernel);
      const bool has_served_twin = stub != 0 && !each.facts.is_device_linked() && !each.may_be_uploaded() &&
                                   served.count({&owner, stub}) != 0;
      if (launches.is_launched(use.module, *use.kernel)) {
        use.idle = launches.is_uncalled(stub);
      } else {
        use.idle = launches.has_any() || each.facts.idle_writer;
      }
      use.doubtful = has_served_twin || use.idle;
    }
  }
}

// Where the device link may have kept another file's definition of a kernel, and that one uses a written
// copy, a use of an unwritten copy proves nothing. If no definition uses a written copy, it does not matter
// which was kept.
void doubt_contested_uses(std::vector<examined_copy>& copies) {
  std::set<const std::string*> served;
  for (const examined_copy& each : copies) {
    if (!each.may_be_uploaded()) continue;
    for (const device_use& use : each.device_uses) served.insert(use.kernel);
  }
  for (examined_copy& each : copies) {
    if (each.may_be_uploaded()) continue;
    for (device_use& use : each.device_uses) use.doubtful |= use.contested && served.count(use.kernel) != 0;
  }
}

}  // namespace

void doubt_kernel_uses(std::vector<examined_copy>& copies) {
  drop_explained_guesses(copies);
  if (copies.size() > 1) drop_unlaunched_twins(copies);
  doubt_idle_kernels(copies);
  doubt_contested_uses(copies);
}

}  // namespace cuconst::tool
