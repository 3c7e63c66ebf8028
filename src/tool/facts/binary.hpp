// One linked file of a program, or all its loose objects together, seen from both sides: host and device.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "tool/facts/device_facts.hpp"
#include "tool/facts/facts.hpp"
#include "tool/facts/gather.hpp"
#include "tool/host/host_code.hpp"

namespace cuconst::tool {

// A copy as its host code registered it. Those of unregistered.hpp are given this form too, with no
// placeholder, and so are the placeholders of shared variables in files with no device code, with no module.
struct registered_copy {
  static constexpr std::size_t no_module = ~std::size_t{0};

  class binary* binary;
  std::size_t module;
  const registered_variable* variable;

  bool has_storage() const { return module != no_module; }
};

class binary {
 public:
  binary(std::unique_ptr<loaded_code> code, std::string name, progress report_progress);
  binary(const binary&) = delete;
  binary& operator=(const binary&) = delete;

  const std::string& name() const { return name_; }
  host_code& host() { return host_; }
  device_facts& device() { return device_; }
  const std::vector<registered_module>& modules() const { return host_.registered().modules; }

  // What keeps it from being judged in full, one sentence for each cause.
  std::vector<std::string> unjudged() const;
  // Device code in a form or a place that is newer than this tool.
  std::vector<gap> unknown_code() const;

  bool is_repaired() const { return shared_names_.has_value(); }
  // Without spaces. Empty unless it is repaired.
  std::vector<std::string> shared_names() const;

  // The module's source file or, failing that, words that tell it from the others.
  const std::string& source_of(std::size_t module);

  // The facts of a copy, but for its readers and writers, come in steps of rising cost. `check` and `run`
  // both take them, in this order. The first reads nothing more of the file.
  copy facts_of(const registered_copy& registered) const;
  // Whether the device link kept its bytes.
  void add_link_facts(const registered_copy& registered, copy& to);
  // What its module's device code says of it.
  void add_device_facts(const registered_copy& registered, copy& to);
  // Its source file and, with debug information, its declaration.
  void add_origin(const registered_copy& registered, copy& to);

  declaration declaration_of(const registered_copy& registered);

  // Null unless one of cuconst's macros shares the placeholder.
  const shared_declaration* sharing_of(std::uint64_t placeholder) const;

  // For a copy that has the macro: a whole path of the file in which that stands, or nothing if not known.
  std::string header_of(const registered_copy& registered);

  // Each copy that is registered and each placeholder that is shared, with its printed name.
  std::vector<std::pair<std::string, registered_copy>> copies();
  // For a copy that is not registered. The result lasts as long as this object.
  const registered_variable* keep(const std::string& name, std::uint64_t placeholder = 0,
                                  std::uint64_t size = 0, bool constant = false);

  // Whether a constant of its module other than this one may hold anything but zeros.
  bool has_other_filled_constant(const registered_copy& registered);

  // With symbolic links resolved where the source is still there, so that one header has one path.
  place place_of(const source_line& line);

 private:
  bool is_filled(std::size_t module, const registered_variable& constant);
  std::string name_of_placeholder(const shared_declaration& declared) const;

  host_code host_;
  std::string name_;
  progress report_progress_;
  std::size_t unpacked_ = 0;
  device_facts device_;
  std::optional<std::vector<std::string_view>> shared_names_;
  std::unordered_map<std::uint64_t, const shared_declaration*> sharing_;  // by placeholder
  std::unordered_set<std::string_view> headers_with_macro_;               // base names
  std::deque<std::pair<std::string, registered_variable>> made_up_;
  std::unordered_map<std::size_t, std::size_t> filled_constants_;  // by module
  std::unordered_map<std::string, std::string> real_paths_;
  std::unordered_map<std::size_t, std::string> sources_;
};

// banks.cpp: how much of its 64 KB of constant memory each module takes. Under -rdc they share one bank.
std::vector<bank> banks_of(binary& owner, variable_filter wanted);

// repeated_objects.cpp. `linked` are in the loader's order, and the first `at_start` of them are loaded with
// the executable.
std::vector<repeated_object> find_repeated_objects(const std::vector<binary*>& linked, std::size_t at_start);

}  // namespace cuconst::tool
