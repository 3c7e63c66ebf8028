// Variables come from the cubin, which is quick to read, and uses from the PTX, which is exact. Under -rdc
// the loaded fat binary has no PTX, but its wrapper lists the fat binaries that went into the link.
#include "tool/observer/module_image.hpp"

#include <algorithm>
#include <iterator>

#include "names/names.hpp"
#include "tool/device/device_names.hpp"
#include "tool/device/fatbin.hpp"
#include "tool/device/kernel_uses.hpp"
#include "tool/device/nvidia_libraries.hpp"
#include "tool/observer/call_site.hpp"

namespace cuconst::tool::observer {
namespace {

const fatbin_wrapper& wrapper_at(const void* image) { return *static_cast<const fatbin_wrapper*>(image); }

bytes container_at(std::uint64_t address) {
  const void* start = reinterpret_cast<const void*>(address);
  return {start, fatbin_size({start, fatbin_header_size})};
}

std::unordered_set<std::string> changed_by_device(const std::vector<device_code>& codes) {
  std::unordered_set<std::string> names;
  for (const device_code& code : codes) {
    for (const device_variable& variable : code.variables) {
      if (variable.pointed_to) names.insert(variable.name);
    }
    for (const device_function& function : code.functions) {
      for (const auto& [name, use] : function.uses) {
        if (use.writes || use.unknown) names.insert(name);
      }
    }
  }
  return names;
}

}  // namespace

std::unique_ptr<module_image> module_image::of(const void* image, journal& log) {
  // Any other image is PTX text, a cubin or a bare fat binary, all of which are longer than the magic number.
  if (bytes(image, 4).read<std::uint32_t>(0) != fatbin_wrapper::expected_magic) return nullptr;
  file_address container = file_address_of(wrapper_at(image).container);
  if (container.file.empty() || is_nvidia_library(container.file)) return nullptr;
  return std::make_unique<module_image>(image, std::move(container), log);
}

module_image::module_image(const void* wrapper, file_address container_in_file, journal& log)
    : wrapper_(wrapper),
      container_(wrapper_at(wrapper).container),
      container_in_file_(std::move(container_in_file)),
      log_(log) {}

template <class Result, class Read>
const Result& module_image::once(std::optional<Result>& result, Read read) {
  if (result) return *result;
  try {
    if (file_address_of(container_).address != container_in_file_.address)
      throw error("was unloaded while in use");
    result = read();
  } catch (const error& cause) {
    log_.add_unjudged(container_in_file_.file + ": " + cause.what());
    result = Result();
  }
  return *result;
}

const std::unordered_map<std::string, module_variable>& module_image::variables() {
  return once(variables_, [&] { return read_variables(); });
}

std::unordered_map<std::string, module_variable> module_image::read_variables() {
  device_code code = read_device_code(container_at(container_), code_form::cubin);
  if (code.form == code_form::none) throw error("has a module with neither PTX nor a cubin");
  if (wrapper_at(wrapper_).version == fatbin_wrapper::of_module) source_ = code.source;
  std::unordered_map<std::string, module_variable> result;
  for (device_variable& each : code.variables) {
    if (each.managed || each.size == 0 || each.size > largest_variable) continue;
    std::string key = names::printed(each.name) + (each.constant ? " c" : " d") + std::to_string(each.size);
    module_variable& added = result[each.name];
    added = {std::move(each), std::move(key)};
  }
  return result;
}

std::vector<device_code> module_image::read_code() const {
  const fatbin_wrapper& wrapper = wrapper_at(wrapper_);
  std::vector<device_code> codes;
  if (wrapper.version == fatbin_wrapper::of_device_link && wrapper.modules != 0) {
    for (const auto* part = reinterpret_cast<const std::uint64_t*>(wrapper.modules); *part != 0; ++part) {
      codes.push_back(read_device_code(container_at(*part)));
    }
  }
  const auto unreadable = [](const device_code& code) { return code.form == code_form::none; };
  if (codes.empty() || std::any_of(codes.begin(), codes.end(), unreadable)) {
    codes.clear();
    codes.push_back(read_device_code(container_at(container_)));
  }
  return codes;
}

module_image::uses module_image::read_uses() {
  std::vector<device_code> codes = read_code();
  const std::unordered_set<std::string> changed = changed_by_device(codes);
  // Several codes are the modules of a device link, whose own code is the one that was loaded.
  const device_code linked =
      codes.size() > 1 ? read_device_code(container_at(container_), code_form::cubin) : device_code();
  uses result;
  for (const kernel_uses& kernel : uses_by_kernel(codes, linked.functions)) {
    result.lacks_ptx |= codes[kernel.module].form != code_form::ptx;
    std::vector<kernel_read>& reads = result.by_kernel[kernel.kernel] = {};
    for (const auto& [name, use] : kernel.uses) {
      const auto found = variables().find(name);
      if (found == variables().end() || !use.any()) continue;
      const module_variable* variable = &found->second;
      const bool may_read = use.reads || use.unknown;
      (may_read ? result.maybe_read : result.filled).insert(variable);
      if (!may_read || kernel.contested.count(name) != 0) continue;
      if (!variable->constant && changed.count(name) != 0) {
        result.changeable_by_kernel[kernel.kernel].push_back(variable);
      } else {
        reads.push_back({variable, use.reads, use.fields, kernel.through_pointer(name).reads});
      }
    }
  }
  if (result.lacks_ptx) {
    for (const auto& [name, variable] : variables()) result.maybe_read.insert(&variable);
  }
  return result;
}

std::vector<kernel_read> module_image::reads_of(const std::string& kernel) {
  const auto& by_kernel = once(uses_, [&] { return read_uses(); }).by_kernel;
  const auto found = by_kernel.find(kernel);
  return found != by_kernel.end() ? found->second : std::vector<kernel_read>();
}

std::vector<const module_variable*> module_image::changeable_reads_of(const std::string& kernel) {
  const uses& all = once(uses_, [&] { return read_uses(); });
  const auto found = all.changeable_by_kernel.find(kernel);
  if (found == all.changeable_by_kernel.end()) return {};
  std::vector<const module_variable*> result;
  std::copy_if(found->second.begin(), found->second.end(), std::back_inserter(result),
               [&](const module_variable* each) { return all.filled.count(each) == 0; });
  return result;
}

bool module_image::any_kernel_may_read(const module_variable& variable) {
  return once(uses_, [&] { return read_uses(); }).maybe_read.count(&variable) != 0;
}

bool module_image::lacks_ptx() {
  return once(uses_, [&] { return read_uses(); }).lacks_ptx;
}

const std::vector<std::uint32_t>* module_image::parameters_of(const std::string& kernel) {
  const parameter_sizes& all =
      once(parameters_, [&] { return read_parameter_sizes(container_at(container_)); });
  const auto found = all.find(kernel);
  return found != all.end() ? &found->second : nullptr;
}

observed_copy module_image::name_of(const module_variable& variable) const {
  const std::string source = source_.empty() ? source_in_name(variable.name) : source_;
  return {container_in_file_, variable.name, source, variable.initial_hash()};
}

}  // namespace cuconst::tool::observer
