// Host code that says `gravity = 9` or `x = gravity` compiles, and uses the placeholder. That is a mistake
// unless the program keeps its own host-side value there, which works:
//
//   params = next;                                        // a store
//   cudaMemcpyToSymbol(params, &params, sizeof params);   // and a load, which uploads it
//
// So a load counts only if nothing stores, and a store only if nothing loads or the copy is never written.
// Reading a copy back into its own placeholder, and using it there, works too.
#include "tool/facts/examine.hpp"

namespace cuconst::tool {
namespace {

bool is_load(const placeholder_use& use) {
  return use.kind == host_action::load || use.kind == host_action::launch;
}
bool is_store(const placeholder_use& use) { return !is_load(use); }

// Whether one call both reads the copy and stores to the placeholder.
bool is_read_back(const examined_copy& each, const placeholder_use& use) {
  return is_store(use) && any(each.host_uses, [&](const placeholder_use& other) {
           return other.kind == host_action::read && other.code == use.code;
         });
}

// A `__host__ __device__` function is compiled for the host even if only kernels call it, and the wrapper of
// a lambda or a table of virtual functions may still point to that twin. So a pointer to a function shows
// that it runs only if the function also does what no kernel would.
bool runs_on_host(const examined_copy& each, const placeholder_use& use) {
  host_code& host = each.origin.binary->host();
  if (host.liveness_of(use.code) != liveness::pointed_to) return host.is_called(use.code);
  const auto is_beside_it = [&](const placeholder_use& other) {
    return other.kind != host_action::escape && host.function_at(other.code) == host.function_at(use.code);
  };
  return use.kind == host_action::allocation || use.kind == host_action::launch ||
         any(each.host_uses, is_beside_it);
}

void keep_real_loads_and_stores(examined_copy& each) {
  host_code& host = each.origin.binary->host();
  std::vector<placeholder_use>& uses = each.mistakes;
  // A const placeholder has the initial value, and an open one may be used in ways that are not seen. If
  // that is for want of the other files, the rule says so.
  if (each.facts.read_only || each.facts.unseen == unseen_users::anyone) return uses.clear();
  const bool is_loaded = any(uses, is_load);
  erase_if(uses, [&](const auto& use) { return is_store(use) && host.constructs_statics(use.code); });
  const bool is_stored = any(uses, is_store);
  // What goes out of sight may be loaded or stored through. A shared placeholder mostly goes to the library.
  const auto is_lost = [](const placeholder_use& use) {
    return use.kind == host_action::escape && use.route == host_route::unknown;
  };
  // In a file with no device code, host_symbols.hpp may pass a pointer by its value.
  const bool may_go_by_value = !each.facts.has_storage() && each.facts.size == sizeof(void*);
  const bool may_be_either =
      any(each.host_uses, is_lost) && (!each.facts.is_shared() || is_stored || may_go_by_value);
  const bool is_mirror = is_loaded && (each.may_be_uploaded() ||
                                       any(uses, [&](const auto& use) { return is_read_back(each, use); }));
  erase_if(uses, [&](const placeholder_use& use) {
    if (may_be_either) return true;
    const bool is_meant = is_load(use) ? is_stored : is_mirror;
    return is_meant || !runs_on_host(each, use);
  });
}

}  // namespace

void keep_real_mistakes(examined_copy& each) {
  // The wrappers look through a pointer to a shared variable, but CUDA refuses it whatever else is done.
  const auto is_pointer = [](const placeholder_use& use) {
    return use.kind == host_action::pointer_as_symbol;
  };
  const bool is_wrapped = each.facts.is_shared() || each.facts.is_shared_by_repair();
  std::vector<placeholder_use> refused;
  append_if(refused, each.mistakes, [&](const placeholder_use& use) {
    return is_pointer(use) && !is_wrapped && each.origin.binary->host().can_run(use.code);
  });
  erase_if(each.mistakes, is_pointer);
  keep_real_loads_and_stores(each);
  append(each.mistakes, refused);
}

}  // namespace cuconst::tool
