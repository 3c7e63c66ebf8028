// Marks functions outwards from the roots, the surest roots first. What a function refers to is guessed
// generously, without decoding it, so a coincidence can only make dead code look live.
#include "tool/host/reachability.hpp"

#include <algorithm>

#include "tool/host/processor.hpp"

namespace cuconst::tool {
namespace {

bool has_in_name(const function_symbol& symbol, std::string_view part) {
  return symbol.name.find(part) != std::string_view::npos;
}

class marker {
 public:
  marker(const image& in, const registrations& registered)
      : image_(in),
        functions_(in.functions),
        registered_(registered),
        span_(span_of(in.functions)),
        levels_(in.functions.size(), liveness::dead) {}

  std::vector<liveness> mark_all() {
    const function_symbol* const main = image_.main_function();
    const bool has_main = main != nullptr;
    const std::vector<stored_pointer> pointers = image_.pointers_into(span_);

    level_ = liveness::called;
    mark(image_.entry, true);
    if (has_main) mark(main->start, true);
    if (!has_main) mark_exports();
    for (const std::uint64_t initialiser : image_.initialisers) mark(initialiser, true);
    // A direct call of an exported function goes through the offset table.
    for (const stored_pointer& pointer : pointers) {
      if (image_.lies_in(pointer.at, section_role::offset_table)) mark(pointer.value, true);
    }
    scan_gaps();
    spread();

    level_ = liveness::pointed_to;
    for (const std::uint64_t address : addresses_taken_) mark(address, false);
    for (const stored_pointer& pointer : pointers) mark(pointer.value, true);
    spread();

    level_ = liveness::exported;
    // Objects have no entry and export all that they can, but those with a `main` are a whole program.
    if (image_.entry != 0) mark_exports();
    // A function's cold part may be reached only through a table of offsets, which is not searched.
    mark_named([](const function_symbol& symbol) { return has_in_name(symbol, ".cold"); });
    spread();

    level_ = liveness::external;
    mark_named([](const function_symbol& symbol) { return !symbol.on_demand; });
    spread();
    return std::move(levels_);
  }

 private:
  void mark_exports() {
    for (const auto& [address, name] : image_.exports) mark(address, true);
  }

  template <class Test>
  void mark_named(Test is_root) {
    std::unordered_set<std::uint64_t> stubs;
    for (const registered_module& module : registered_.modules) {
      for (const registered_kernel& kernel : module.kernels) stubs.insert(kernel.stub);
    }
    for (const function_symbol& symbol : image_.symbols) {
      if (is_root(symbol) && stubs.count(symbol.start) == 0 && !has_in_name(symbol, "__device_stub__"))
        mark(symbol.start, true);
    }
  }

  // A jump can enter the cold part of a function anywhere, but a call or a pointer names a function's start.
  void mark(std::uint64_t address, bool anywhere) {
    const address_range* function = span_.holds(address) ? range_holding(functions_, address) : nullptr;
    if (function == nullptr || (!anywhere && function->start != address)) return;
    const auto index = static_cast<std::size_t>(function - functions_.data());
    if (levels_[index] != liveness::dead) return;
    levels_[index] = level_;
    pending_.push_back(index);
  }

  void spread() {
    while (!pending_.empty()) {
      const address_range function = functions_[pending_.back()];
      pending_.pop_back();
      scan(function);
    }
  }

  // Code that belongs to no known function has to be taken as live.
  void scan_gaps() {
    std::size_t next = 0;
    for (const image_section& section : image_.sections) {
      if (section.role != section_role::code) continue;
      std::uint64_t at = section.start;
      for (; next < functions_.size() && functions_[next].start < section.end(); ++next) {
        if (functions_[next].start > at) scan({at, functions_[next].start - at});
        at = functions_[next].end();
      }
      if (section.holds(at)) scan({at, section.end() - at});
    }
  }

  void scan(const address_range& range) {
    using form = processor::code_reference::form;
    // The entry runs `main` by its address, and in a stripped file nothing else shows which that is.
    const bool pointers_wait = level_ == liveness::called && !range.holds(image_.entry);
    for (const processor::code_reference& each : processor::code_references(image_, registered_, range)) {
      if (each.kind == form::address && pointers_wait) {
        addresses_taken_.push_back(each.target);
      } else {
        mark(each.target, each.kind == form::long_jump);
      }
    }
  }

  const image& image_;
  const std::vector<address_range>& functions_;
  const registrations& registered_;
  address_range span_;
  std::vector<liveness> levels_;
  liveness level_ = liveness::called;  // of what is being marked
  std::vector<std::uint64_t> addresses_taken_;
  std::vector<std::size_t> pending_;
};

}  // namespace

reachability::reachability(const image& in, const registrations& registered)
    : functions_(in.functions), levels_(marker(in, registered).mark_all()) {}

liveness reachability::of(std::uint64_t code) const {
  const address_range* function = range_holding(functions_, code);
  return function != nullptr ? levels_[function - functions_.data()] : liveness::called;
}

kernel_launches::kernel_launches(const registrations& registered, const reachability& reach, bool is_linked)
    : registered_(registered), reach_(reach), is_linked_(is_linked) {
  for (const registered_module& module : registered.modules) {
    for (const registered_kernel& kernel : module.kernels) surest_ = std::min(surest_, reach.of(kernel.stub));
  }
}

std::uint64_t kernel_launches::stub_of(std::size_t module, const std::string& kernel) {
  auto& stubs = stubs_[module];
  if (stubs.empty()) {
    for (const registered_kernel& each : registered_.modules[module].kernels)
      stubs.emplace(each.name, each.stub);
  }
  const auto found = stubs.find(kernel);
  return found != stubs.end() ? found->second : 0;
}

bool kernel_launches::is_launched(std::size_t module, const std::string& kernel) {
  return reach_.of(stub_of(module, kernel)) != liveness::dead;
}

bool kernel_launches::is_uncalled(std::uint64_t stub) const {
  return is_linked_ && reach_.of(stub) == liveness::external && surest_ < liveness::external;
}

}  // namespace cuconst::tool
