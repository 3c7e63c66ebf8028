// Device names can hold a hash of the source's path, so a recorded name is matched to a registered one by
// what stays the same: its printed form and its source file.
#include "player.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <utility>

#include "../fake_cupti.hpp"
#include "names/names.hpp"
#include "tool/device/device_names.hpp"
#include "tool/util/bytes.hpp"
#include "trace.hpp"

namespace cuconst::tool::trace {
namespace {

struct trace_line {
  int number = 0;
  bool indented = false;
  std::string function;
  std::vector<std::string> arguments;
  int result = 0;
};

[[noreturn]] void refuse(const trace_line& at, const std::string& problem) {
  std::cerr << "line " << at.number << " of the trace: " << problem << "; record it again\n";
  std::abort();
}

std::deque<trace_line> read_trace(const char* path) {
  std::ifstream file(path != nullptr ? path : "");
  if (!file) refuse({}, "CUCONST_TRACE names no file");
  std::deque<trace_line> lines;
  std::string text;
  for (int number = 1; std::getline(file, text); ++number) {
    if (text.empty() || text[0] == '#') continue;
    trace_line& line = lines.emplace_back();
    line.number = number;
    line.indented = text[0] == ' ';
    std::istringstream words(text);
    words >> line.function;
    for (std::string word; words >> word && word != "=";) line.arguments.push_back(word);
    words >> line.result;
  }
  return lines;
}

// Of a number, an address or a handle.
std::uint64_t number_in(const std::string& word) {
  constexpr std::uint64_t first_handle = 0x1000;
  return word[0] == '#' ? first_handle + std::stoull(word.substr(1)) : std::stoull(word, nullptr, 0);
}

std::string bytes_in(const std::string& word) {
  std::string content;
  for (std::size_t at = 1; at + 2 < word.size(); at += 2) {
    content += static_cast<char>(std::stoi(word.substr(at, 2), nullptr, 16));
  }
  return content;
}

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }

std::string lasting_name(const std::string& name) {
  return names::printed(name) + " " + source_in_name(name);
}

// Empty for a function that the trace has no arguments of.
std::vector<parameter> checked_signature(const trace_line& line) {
  const std::vector<parameter>* known = signature_of(line.function);
  const std::size_t count = known != nullptr ? known->size() : 0;
  if (line.arguments.size() != count)
    refuse(line, "the table in trace.cpp lacks these arguments of " + line.function);
  return known != nullptr ? *known : std::vector<parameter>();
}

class player {
 public:
  std::vector<const void*> unlabelled_modules;
  std::map<std::string, const char*> device_names;  // by lasting name

  int play_runtime_call(const char* function, const void* arguments, void** kernel_arguments) {
    if (!started_) start();
    play_driver_calls();
    if (lines_.empty()) refuse({}, std::string("it has ended, but the program calls ") + function);
    const trace_line line = take_line();
    if (plain_name(line.function) != plain_name(function))
      refuse(line, std::string("the program calls ") + function);
    kernel_arguments_ = kernel_arguments;
    const std::vector<parameter> signature = checked_signature(line);
    const std::vector<std::size_t> offsets = offsets_of(signature);
    const auto for_each_argument = [&](auto step) {
      for (std::size_t at = 0; at < signature.size(); ++at) {
        const bytes live(static_cast<const char*>(arguments) + offsets[at], 8);
        const bool narrow = signature[at] == parameter::integer;
        (this->*step)(line, signature[at], line.arguments[at],
                      narrow ? live.read<std::uint32_t>(0) : live.read<std::uint64_t>(0));
      }
    };
    for_each_argument(&player::take_input);
    fake_cupti::announce_call(line.function, CUPTI_API_ENTER, context_, arguments, 0);
    while (!lines_.empty() && lines_.front().indented) play_driver_line(take_line());
    for_each_argument(&player::give_output);
    fake_cupti::announce_call(line.function, CUPTI_API_EXIT, context_, arguments, line.result);
    return line.result;
  }

  void play_driver_calls() {
    while (!lines_.empty() && !is_runtime_function(lines_.front().function)) play_driver_line(take_line());
  }

  void require_end() {
    play_driver_calls();
    if (!lines_.empty()) refuse(lines_.front(), "the program has ended");
  }

 private:
  // As the driver does at the first CUDA call.
  void start() {
    started_ = true;
    lines_ = read_trace(std::getenv("CUCONST_TRACE"));
    for (const trace_line& line : lines_) fake_cupti::add_function(line.function);
    const char* injected = std::getenv("CUDA_INJECTION64_PATH");
    if (injected == nullptr) return;
    void* library = dlopen(injected, RTLD_NOW);
    if (library == nullptr) refuse({}, dlerror());
    reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  }

  trace_line take_line() {
    trace_line line = std::move(lines_.front());
    lines_.pop_front();
    return line;
  }

  void take_input(const trace_line& line, parameter kind, const std::string& word, std::uint64_t live) {
    if (kind == parameter::source) source_ = live;
    const bool is_number = kind == parameter::integer || kind == parameter::size ||
                           kind == parameter::address || kind == parameter::handle;
    if (is_number && number_in(word) != live)
      refuse(line, "the program passes " + std::to_string(live) + ", not " + word);
  }

  void give_output(const trace_line&, parameter kind, const std::string& word, std::uint64_t live) {
    if (is_stored_result(kind) && word != "-") *reinterpret_cast<std::uint64_t*>(live) = number_in(word);
    if (kind == parameter::destination && word[0] == '[') {
      const std::string content = bytes_in(word);
      content.copy(reinterpret_cast<char*>(live), content.size());
    }
  }

  static bool is_stored_result(parameter kind) {
    return kind == parameter::new_size || kind == parameter::new_address || kind == parameter::new_handle;
  }

  void play_driver_line(const trace_line& line) {
    const auto context = [&] { return reinterpret_cast<CUcontext>(number_in(line.arguments.at(0))); };
    if (line.function == "end-of-context") return fake_cupti::announce_end_of(context());
    if (line.function == "context") {
      context_ = context();
      return;
    }
    if (starts_with(line.function, "new-")) return made_in_next_call_.push_back(line);
    const std::vector<parameter> signature = checked_signature(line);
    const std::vector<std::size_t> offsets = offsets_of(signature);
    std::vector<std::string> pointees(signature.size());
    std::string arguments(8 * signature.size() + 8, '\0');
    for (std::size_t at = 0; at < signature.size(); ++at) {
      // An integer's upper half is zero, and the next argument is written over it.
      bytes(arguments).patch(offsets[at], value_of(line, signature[at], line.arguments[at], pointees[at]));
    }
    for (const auto site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
      fake_cupti::announce_call(line.function, site, context_, arguments.data(), line.result);
      for (const trace_line& made : std::exchange(made_in_next_call_, {})) {
        const std::uint64_t node = made.function == "new-node" ? number_in(made.arguments.at(1)) : 0;
        fake_cupti::announce_new(reinterpret_cast<CUgraph>(number_in(made.arguments.at(0))),
                                 reinterpret_cast<CUgraphNode>(node));
      }
    }
  }

  // `pointee` is room for whatever the value points to.
  std::uint64_t value_of(const trace_line& line, parameter kind, const std::string& word,
                         std::string& pointee) {
    if (kind == parameter::kernel_arguments) return address_of(kernel_arguments_);
    if (word == "-") return 0;
    if (word == "[...]") return source_;
    if (kind == parameter::module) return address_of(module_labelled(line, word));
    if (kind == parameter::device_name) {
      const auto registered = device_names.find(lasting_name(word));
      return address_of(registered != device_names.end() ? registered->second : word.c_str());
    }
    if (!is_stored_result(kind) && word[0] != '[') return number_in(word);
    pointee = word[0] == '[' ? bytes_in(word) : packed(number_in(word));
    return address_of(pointee.data());
  }

  const void* module_labelled(const trace_line& line, const std::string& label) {
    for (const void* wrapper : unlabelled_modules) modules_[module_label(wrapper)] = wrapper;
    unlabelled_modules.clear();
    // Whether a link adds an empty module depends on the toolkit, and the observer has no use for one.
    if (modules_.count(label) == 0 && (label == "foreign" || ends_with(label, ":empty")))
      return "not a wrapper";
    if (modules_.count(label) == 0) refuse(line, "the program has no module " + label);
    return modules_.at(label);
  }

  bool started_ = false;
  std::deque<trace_line> lines_;
  std::map<std::string, const void*> modules_;
  CUcontext context_ = nullptr;
  std::vector<trace_line> made_in_next_call_;
  // Of the runtime call that is being played.
  std::uint64_t source_ = 0;
  void** kernel_arguments_ = nullptr;
};

// Never destroyed, because CUDA calls go on while the process exits.
player& the_player() {
  static player& only = *new player;
  return only;
}

// The program needs this library, so this runs after all of the program's own destructors.
[[gnu::destructor]] void end_of_program() { the_player().require_end(); }

}  // namespace

void note_module(const void* wrapper) { the_player().unlabelled_modules.push_back(wrapper); }
void note_device_name(const char* name) { the_player().device_names[lasting_name(name)] = name; }
void play_driver_calls() { the_player().play_driver_calls(); }

int play_packed(const char* function, const void* arguments, void** kernel_arguments) {
  return the_player().play_runtime_call(function, arguments, kernel_arguments);
}

}  // namespace cuconst::tool::trace
