// A library of helpers often has no device code, and so has not been read for its own sake.
#include "tool/facts/unwrapped.hpp"

namespace cuconst::tool {
namespace {

// The static runtime has each function's name as a string.
bool may_copy_to_device(const input_file& file) {
  const auto is_copy = [](std::string_view name) {
    return starts_with(name, "cudaMem") || starts_with(name, "cuMem");
  };
  return any(file.dynamic_symbols(), is_copy) || file.has_string_ending_in("cudaMemcpy");
}

}  // namespace

const std::vector<host_code*>& unwrapped_files::all() {
  if (all_) return *all_;
  all_.emplace();
  for (const program_file& file : program_.files()) {
    const input_file& input = *file.input;
    const auto known = std::find_if(binaries_.begin(), binaries_.end(),
                                    [&](const binary& each) { return each.name() == input.path(); });
    try {
      if (!input.is_linked() || (known == binaries_.end() && !may_copy_to_device(input))) continue;
      host_code& code = known != binaries_.end() ? known->host() : without_modules_.emplace_back(load(input));
      if (!code.is_wrapped()) all_->push_back(&code);
    } catch (const error&) {
      has_unreadable_ = true;
    }
  }
  return *all_;
}

bool unwrapped_files::may_exist() {
  const program_file& first = program_.files()[0];
  return (first.input->is_linked() && !first.at_start) || !all().empty() || has_unreadable_;
}

const unwrapped_files::outcome* unwrapped_files::after(const hand_over& handed) {
  const auto [entry, is_new] =
      known_.try_emplace({handed.function, handed.argument, handed.is_device_address});
  std::optional<outcome>& result = entry->second;
  for (std::size_t at = 0; is_new && !result && at < all().size(); ++at) {
    const auto uses = all()[at]->uses_after(handed);
    if (!uses) continue;
    result = {all()[at]->file_at(0)};
    for (const placeholder_use& use : *uses) {
      result->writes |= use.kind == placeholder_use::form::write;
      result->may_write |=
          use.kind == placeholder_use::form::write || use.kind == placeholder_use::form::escape;
    }
  }
  return result ? &*result : nullptr;
}

}  // namespace cuconst::tool
