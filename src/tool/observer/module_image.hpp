// The device code of one source file, of one device link, or of a module that the program loaded itself. A
// large program loads thousands of modules and writes variables in few, so each question is answered from the
// fat binary only when it is first asked. A module that cannot be read has no variables, and says why.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tool/device/device_code.hpp"
#include "tool/device/fatbin.hpp"
#include "tool/observer/call_site.hpp"

namespace cuconst::tool::observer {

struct module_variable : device_variable {
  std::string key;         // the same for variables that may be copies of each other
  std::uint64_t identity;  // the same in each context, also if each loads the module anew
};

struct kernel_read {
  const module_variable* variable;
  bool certain;  // false for a guess from machine code
  fields_read fields;
  bool through_pointer = false;  // only a function that the kernel may call through a pointer has it
};

class module_image;

struct kernel {
  module_image* module;
  std::string name;
};

class module_image {
 public:
  // The observer keeps the bytes of every copy that it follows.
  static constexpr std::uint64_t largest_variable = std::uint64_t{64} << 20;

  // These are called during the load. They give null for NVIDIA's own libraries, and for an image of an
  // unknown kind.
  static std::unique_ptr<module_image> of(const void* image, journal& log);
  static std::unique_ptr<module_image> of_file(const char* path, journal& log);

  // For a fat binary in a loaded file, which must stay as long as the module lives.
  module_image(const fatbin_wrapper& wrapper, file_address container_in_file, journal& log);
  module_image(std::string fatbin, observed_stack load_stack, journal& log);

  // Whether the program loaded it, and not the CUDA runtime.
  bool is_loaded_by_hand() const { return !own_fatbin_.empty(); }
  bool is_readable();

  // By device name. Managed variables and very large ones are left out.
  const std::unordered_map<std::string, module_variable>& variables();

  // The variables that a kernel reads and that no device code of this module can write.
  const std::vector<kernel_read>& reads_of(const std::string& kernel);
  // The others that it reads, unless some kernel only stores to them, and so gives them a value of their own.
  std::vector<const module_variable*> changeable_reads_of(const std::string& kernel);
  bool any_kernel_may_read(const module_variable& variable);
  // Those that a kernel may read, also where that cannot be judged.
  std::vector<const module_variable*> possible_reads_of(const std::string& kernel);
  bool has_kernel(const std::string& name);
  bool lacks_ptx();

  // Null if they are not known.
  const std::vector<std::uint32_t>* parameters_of(const std::string& kernel);

  observed_copy name_of(const module_variable& variable) const;

 private:
  struct uses {
    std::unordered_map<std::string, std::vector<kernel_read>> by_kernel;
    std::unordered_map<std::string, std::vector<const module_variable*>> changeable_by_kernel;
    std::unordered_map<std::string, std::vector<const module_variable*>> possible_by_kernel;
    std::unordered_set<const module_variable*> maybe_read;
    std::unordered_set<const module_variable*> filled;
    bool lacks_ptx = false;
  };

  template <class Result, class Read>
  const Result& once(std::optional<Result>& result, Read read);
  std::unordered_map<std::string, module_variable> read_variables();
  std::vector<device_code> read_code() const;
  uses read_uses();

  std::string own_fatbin_;
  fatbin_wrapper wrapper_;
  file_address container_in_file_;
  observed_stack load_stack_;
  bool is_readable_ = true;
  journal& log_;
  std::string source_;
  std::optional<std::unordered_map<std::string, module_variable>> variables_;
  std::optional<uses> uses_;
  std::optional<parameter_sizes> parameters_;
};

}  // namespace cuconst::tool::observer
