// Under -rdc an object does not register its own module. Its constructor calls a function that the device
// link made for it, which counts the calls, and registers the link once all its objects have come:
//
//   libengine.so   atlas.o, track.o   atlas.o calls __cudaRegisterLinkedBinary_atlas, which the loader finds
//   app            atlas.o            in app. So the library's count stops at one, and track.o's kernels
//                                     are never registered.
//
// The function's name is made of the module's id, which is the same whenever that source is compiled.
#include "tool/facts/binary.hpp"

#include "tool/device/device_names.hpp"

namespace cuconst::tool {
namespace {

struct linked_module {
  binary* owner;
  std::size_t index;
};

class link_functions_by_binary {
 public:
  link_functions_by_binary(const std::vector<binary*>& linked, std::size_t at_start)
      : linked_(linked), at_start_(at_start) {}

  // The binary whose function `caller` calls for the module with this id.
  binary* server_of(binary* caller, std::string_view id) {
    for (std::size_t at = 0; at < at_start_ && of(caller).looked_up.count(id) != 0; ++at) {
      if (of(linked_[at]).exported.count(id) != 0) return linked_[at];
    }
    return caller;
  }

 private:
  const link_functions& of(binary* owner) {
    const auto [known, is_new] = known_.try_emplace(owner);
    if (is_new) known->second = owner->host().find_link_functions();
    return known->second;
  }

  const std::vector<binary*>& linked_;
  std::size_t at_start_;
  std::map<const binary*, link_functions> known_;
};

// A kernel that `owner` launches, and that waits for its own device link.
std::optional<party> stranded_in(binary& owner, link_functions_by_binary& functions) {
  if (owner.host().registered().device_links.empty()) return std::nullopt;
  for (std::size_t index = 0; index < owner.modules().size(); ++index) {
    const registered_module& module = owner.modules()[index];
    if (!module.relocatable || functions.server_of(&owner, module.id) != &owner) continue;
    for (const registered_kernel& each : module.kernels) {
      if (owner.host().is_called(each.stub))
        return party{kernel_name(each.name), owner.source_of(index), owner.name(), {}};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<repeated_object> find_repeated_objects(const std::vector<binary*>& linked, std::size_t at_start) {
  std::map<std::string_view, std::vector<linked_module>> by_id;
  for (binary* owner : linked) {
    for (std::size_t index = 0; index < owner->modules().size(); ++index) {
      const std::string_view id = owner->modules()[index].id;
      if (!id.empty()) by_id[id].push_back({owner, index});
    }
  }
  link_functions_by_binary functions(linked, at_start);
  std::map<const binary*, std::optional<party>> stranded;
  std::vector<repeated_object> found;
  for (const auto& [id, modules] : by_id) {
    if (modules.size() < 2) continue;
    // At most one binary serves others, and the rest serve themselves.
    binary* server = nullptr;
    for (const linked_module& each : modules) {
      if (binary* other = functions.server_of(each.owner, id); other != each.owner) server = other;
    }
    if (server == nullptr) continue;
    repeated_object object{modules[0].owner->source_of(modules[0].index), server->name(), {}};
    for (const linked_module& each : modules) {
      if (functions.server_of(each.owner, id) != server) continue;
      object.binaries.push_back(each.owner->name());
      if (each.owner == server) continue;
      const auto [kernel, is_new] = stranded.try_emplace(each.owner);
      if (is_new) kernel->second = stranded_in(*each.owner, functions);
      if (!object.stranded) object.stranded = kernel->second;
    }
    if (object.binaries.size() > 1) found.push_back(std::move(object));
  }
  return found;
}

}  // namespace cuconst::tool
