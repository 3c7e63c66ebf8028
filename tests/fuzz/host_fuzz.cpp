// Feeds all the host-side readers: archives, linker scripts, ELF files and their relocations, the dynamic
// section, unwind tables, x86 code and DWARF.
#include "fuzz/fuzz.hpp"
#include "tool/host/host_code.hpp"
#include "tool/inputs/input.hpp"
#include "tool/inputs/search_path.hpp"

namespace {

using namespace cuconst::tool;

void ask_everything(host_code& host) {
  host.shared_names();
  host.follow_kept_addresses();
  for (const registered_module& module : host.registered().modules) {
    host.source_of(module);
    for (const registered_variable& variable : module.variables) {
      host.declaration_of(variable.placeholder, module);
      if (const auto found = host.field_of(variable.placeholder, module, variable.size / 2)) {
        value_of(*found, bytes("12345678", 8));
      }
      for (const placeholder_use& use : host.uses_of(variable.placeholder)) {
        if (host.can_run(use.code) || host.is_called(use.code) || host.constructs_statics(use.code))
          host.line_of(use.code);
      }
    }
  }
}

void read_host_file(bytes content) {
  // A thin archive's members are paths, which must not be opened here.
  if (is_thin_archive(content)) {
    archive_members(content);
    return;
  }
  // So are a linker script's inputs.
  if (!read_linker_script(content.text()).inputs.empty()) return;
  paths_in_loader_cache(content, "libc.so.6");
  const input_file file("no such file", content);
  file.needs();
  file.inline_functions();
  if (file.contents().empty()) return;
  const std::vector<const input_file*> objects{&file};
  host_code host(file.is_linked() ? load(file) : load(objects));
  ask_everything(host);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz::feed(data, size, read_host_file);
}
