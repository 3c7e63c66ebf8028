// Picks the entry of a fat binary to read.
#include "tool/device/device_code.hpp"

#include "tool/device/cubin.hpp"
#include "tool/device/device_names.hpp"
#include "tool/device/fatbin.hpp"
#include "tool/device/ptx.hpp"

namespace cuconst::tool {
namespace {

std::string source_in_names(const device_code& code) {
  std::string source;
  for (std::size_t at = 0; source.empty() && at < code.variables.size(); ++at) {
    source = source_in_name(code.variables[at].name);
  }
  for (std::size_t at = 0; source.empty() && at < code.functions.size(); ++at) {
    source = source_in_name(code.functions[at].name);
  }
  return source;
}

parameter_sizes parameters_in_ptx(std::string_view text) {
  parameter_sizes result;
  ptx_reader reader(text);
  while (const std::optional<ptx_definition> definition = reader.next_definition()) {
    const auto* function = std::get_if<ptx_function>(&*definition);
    if (function == nullptr || !function->kernel) continue;
    std::vector<std::uint32_t>& sizes = result[std::string(function->name)] = {};
    for (const ptx_parameter& parameter : function->parameters) sizes.push_back(parameter.size);
  }
  return result;
}

}  // namespace

device_code read_device_code(bytes container, code_form preferred) {
  const std::vector<fatbin_entry> entries = fatbin_entries(container);
  const fatbin_entry* ptx = newest_entry(entries, fatbin_entry::ptx);
  const fatbin_entry* cubin = newest_entry(entries, fatbin_entry::cubin);
  const fatbin_entry* chosen =
      cubin != nullptr && (ptx == nullptr || preferred == code_form::cubin) ? cubin : ptx;
  if (chosen == nullptr) return {};
  std::string buffer;
  const bytes content = unpack(*chosen, buffer);
  const bool may_keep_ptx = chosen == cubin && preferred == code_form::ptx && !chosen->source.empty();
  const std::string kept_ptx = may_keep_ptx ? ptx_in_cubin(content) : "";
  const std::string_view text = chosen == ptx ? content.string_at(0) : kept_ptx;
  device_code code = chosen == ptx || !text.empty() ? read_ptx(text) : read_cubin(content);
  code.is_of_tiles = newest_entry(entries, fatbin_entry::tile_code) != nullptr;
  code.source = chosen->source.empty() ? source_in_names(code) : std::string(base_name(chosen->source));
  return code;
}

parameter_sizes read_parameter_sizes(bytes container) {
  const std::vector<fatbin_entry> entries = fatbin_entries(container);
  std::string buffer;
  if (const fatbin_entry* cubin = newest_entry(entries, fatbin_entry::cubin)) {
    return parameters_in_cubin(unpack(*cubin, buffer));
  }
  const fatbin_entry* ptx = newest_entry(entries, fatbin_entry::ptx);
  return ptx != nullptr ? parameters_in_ptx(unpack(*ptx, buffer).string_at(0)) : parameter_sizes();
}

}  // namespace cuconst::tool
