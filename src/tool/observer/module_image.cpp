// Variables come from the cubin, which is quick to read, and uses from the PTX, which is exact. Under -rdc
// the loaded fat binary has no PTX, but its wrapper lists the fat binaries that went into the link.
#include "tool/observer/module_image.hpp"

#include <algorithm>
#include <iterator>

#include "names/names.hpp"
#include "tool/device/device_names.hpp"
#include "tool/device/kernel_uses.hpp"
#include "tool/device/nvidia_libraries.hpp"
#include "tool/observer/loaded_image.hpp"
#include "tool/util/mapped_file.hpp"

namespace cuconst::tool::observer {
namespace {

constexpr const char* loaded_by_hand = "a module that the driver API loaded";

bytes container_at(std::uint64_t address) {
  const void* start = reinterpret_cast<const void*>(address);
  return {start, fatbin_size({start, fatbin_header_size})};
}

// Tile kernels have only __device__ variables and only machine code, which does not tell a read from a write.
// So that they are judged at all, each use counts as a read that is not certain.
std::unordered_set<std::string> changed_by_device(const std::vector<device_code>& codes) {
  std::unordered_set<std::string> names;
  for (const device_code& code : codes) {
    for (const device_variable& variable : code.variables) {
      if (variable.pointed_to) names.insert(variable.name);
    }
    for (const device_function& function : code.functions) {
      for (const auto& [name, use] : function.uses) {
        if (use.writes || (use.unknown && !code.is_of_tiles)) names.insert(name);
      }
    }
  }
  return names;
}

}  // namespace

std::unique_ptr<module_image> module_image::of(const void* image, journal& log) {
  // Any other image is PTX text, a cubin or a bare fat binary, all of which are longer than the magic number.
  if (bytes(image, 4).read<std::uint32_t>(0) == fatbin_wrapper::expected_magic) {
    const auto& wrapper = *static_cast<const fatbin_wrapper*>(image);
    file_address container = file_address_of(wrapper.container);
    if (is_nvidia_library(container.file)) return nullptr;
    if (!container.file.empty()) return std::make_unique<module_image>(wrapper, std::move(container), log);
    image = reinterpret_cast<const void*>(wrapper.container);
  }
  observed_stack load_stack = in_files(stack_recorder().current());
  if (is_called_by_nvidia(load_stack)) return nullptr;
  try {
    std::string fatbin = copy_as_fatbin(image);
    if (fatbin.empty()) return nullptr;
    return std::make_unique<module_image>(std::move(fatbin), std::move(load_stack), log);
  } catch (const error& cause) {
    log.add_unjudged(std::string(loaded_by_hand) + " " + cause.what());
    return nullptr;
  }
}

std::unique_ptr<module_image> module_image::of_file(const char* path, journal& log) {
  try {
    // The copy ends in a NUL, as PTX must.
    const std::string image(mapped_file(path).content().text());
    std::unique_ptr<module_image> module = of(image.c_str(), log);
    if (module) module->source_ = base_name(path);
    return module;
  } catch (const error& cause) {
    log.add_unjudged(std::string(path) + ": " + cause.what());
    return nullptr;
  }
}

module_image::module_image(const fatbin_wrapper& wrapper, file_address container_in_file, journal& log)
    : wrapper_(wrapper), container_in_file_(std::move(container_in_file)), log_(log) {}

module_image::module_image(std::string fatbin, observed_stack load_stack, journal& log)
    : own_fatbin_(std::move(fatbin)),
      wrapper_{fatbin_wrapper::expected_magic, fatbin_wrapper::of_module,
               reinterpret_cast<std::uint64_t>(own_fatbin_.data()), 0},
      container_in_file_{"", ++log.totals().modules_by_hand},
      load_stack_(std::move(load_stack)),
      log_(log) {}

template <class Result, class Read>
const Result& module_image::once(std::optional<Result>& result, Read read) {
  if (result) return *result;
  try {
    if (!is_loaded_by_hand() && file_address_of(wrapper_.container).address != container_in_file_.address)
      throw error("was unloaded while in use");
    result = read();
  } catch (const error& cause) {
    log_.add_unjudged((is_loaded_by_hand() ? loaded_by_hand : container_in_file_.file) + ": " + cause.what());
    is_readable_ = false;
    result = Result();
  }
  return *result;
}

bool module_image::is_readable() {
  variables();
  return is_readable_;
}

const std::unordered_map<std::string, module_variable>& module_image::variables() {
  return once(variables_, [&] { return read_variables(); });
}

std::unordered_map<std::string, module_variable> module_image::read_variables() {
  device_code code = read_device_code(container_at(wrapper_.container), code_form::cubin);
  const std::string instead = why_unreadable(fatbin_entries(container_at(wrapper_.container)));
  if (!instead.empty()) throw error("the device code of a module is only " + instead);
  if (wrapper_.version == fatbin_wrapper::of_module && source_.empty()) source_ = code.source;
  const std::hash<std::string> hash;
  const std::uint64_t module =
      is_loaded_by_hand() ? hash(own_fatbin_) : hash(container_in_file_.file) + container_in_file_.address;
  std::unordered_map<std::string, module_variable> result;
  for (device_variable& each : code.variables) {
    if (each.managed || each.size == 0 || each.size > largest_variable) continue;
    std::string key = names::printed(each.name) + (each.constant ? " c" : " d") + std::to_string(each.size);
    const std::uint64_t identity = module ^ hash(each.name);
    module_variable& added = result[each.name];
    added = {std::move(each), std::move(key), identity};
  }
  return result;
}

std::vector<device_code> module_image::read_code() const {
  std::vector<device_code> codes;
  if (wrapper_.version == fatbin_wrapper::of_device_link && wrapper_.modules != 0) {
    for (const auto* part = reinterpret_cast<const std::uint64_t*>(wrapper_.modules); *part != 0; ++part) {
      codes.push_back(read_device_code(container_at(*part)));
    }
  }
  const auto unreadable = [](const device_code& code) { return code.form == code_form::none; };
  if (codes.empty() || std::any_of(codes.begin(), codes.end(), unreadable)) {
    codes.clear();
    codes.push_back(read_device_code(container_at(wrapper_.container)));
  }
  return codes;
}

module_image::uses module_image::read_uses() {
  std::vector<device_code> codes = read_code();
  const std::unordered_set<std::string> changed = changed_by_device(codes);
  // Several codes are the modules of a device link, whose own code is the one that was loaded.
  const device_code linked =
      codes.size() > 1 ? read_device_code(container_at(wrapper_.container), code_form::cubin) : device_code();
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
      if (may_read) result.possible_by_kernel[kernel.kernel].push_back(variable);
      if (!may_read || kernel.contested.count(name) != 0) continue;
      if (!variable->constant && changed.count(name) != 0) {
        result.changeable_by_kernel[kernel.kernel].push_back(variable);
      } else {
        reads.push_back({variable, use.reads, use.fields, kernel.through_pointer(name).reads});
        if (!variable->constant && !use.reads) reads.back().fields.add_anywhere(fields_read::widest);
      }
    }
  }
  if (result.lacks_ptx) {
    for (const auto& [name, variable] : variables()) result.maybe_read.insert(&variable);
  }
  return result;
}

const std::vector<kernel_read>& module_image::reads_of(const std::string& kernel) {
  // Never destroyed, because CUDA calls go on while the process exits.
  static const auto& none = *new std::vector<kernel_read>;
  const auto& by_kernel = once(uses_, [&] { return read_uses(); }).by_kernel;
  const auto found = by_kernel.find(kernel);
  return found != by_kernel.end() ? found->second : none;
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

std::vector<const module_variable*> module_image::possible_reads_of(const std::string& kernel) {
  const uses& all = once(uses_, [&] { return read_uses(); });
  if (all.lacks_ptx) return {all.maybe_read.begin(), all.maybe_read.end()};
  const auto found = all.possible_by_kernel.find(kernel);
  return found != all.possible_by_kernel.end() ? found->second : std::vector<const module_variable*>();
}

bool module_image::has_kernel(const std::string& name) {
  return once(uses_, [&] { return read_uses(); }).by_kernel.count(name) != 0;
}

bool module_image::lacks_ptx() {
  return once(uses_, [&] { return read_uses(); }).lacks_ptx;
}

const std::vector<std::uint32_t>* module_image::parameters_of(const std::string& kernel) {
  const parameter_sizes& all =
      once(parameters_, [&] { return read_parameter_sizes(container_at(wrapper_.container)); });
  const auto found = all.find(kernel);
  return found != all.end() ? &found->second : nullptr;
}

observed_copy module_image::name_of(const module_variable& variable) const {
  const std::string source = source_.empty() ? source_in_name(variable.name) : source_;
  return {container_in_file_, variable.name, source, variable.initial_hash(), load_stack_};
}

}  // namespace cuconst::tool::observer
