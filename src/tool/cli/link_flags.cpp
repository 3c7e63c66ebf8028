// `cuconst link-flags` prints what to append to a link line for the repair. The output is meant for
// $(...), which splits at spaces and removes no quotes, so no word of it has a space or needs quoting.
#include <cctype>
#include <cstdio>
#include <memory>
#include <stdexcept>

#include "names/names.hpp"
#include "tool/cli/command.hpp"
#include "tool/cli/installation.hpp"
#include "tool/cli/output.hpp"

namespace cuconst::tool::cli {
namespace {

// A pattern can stand for an awkward character. The user's shell fills it in where the path is a word of its
// own, and nvcc hands linker arguments to a shell unquoted.
std::string as_pattern(const std::filesystem::path& path) {
  std::string pattern;
  for (const char each : path.string()) {
    const auto byte = static_cast<unsigned char>(each);
    if (byte >= 0x80 || std::isalnum(byte) != 0 ||
        std::string_view("/._+-@").find(each) != std::string_view::npos) {
      pattern += each;
    } else {
      pattern += each == ' ' ? "[[:space:]]" : "?";
    }
  }
  return pattern;
}

// src/lib/repair/hooks.cpp explains this form.
std::string name_definitions(const std::vector<std::string>& lists) {
  std::string text;
  for (const std::string& list : lists) {
    const std::vector<std::string> items = names::split_list(list);
    if (items.empty()) throw std::runtime_error("--share was given no name");
    for (const std::string& name : items) text += (text.empty() ? "" : "\n") + name;
  }
  constexpr std::size_t word = 8;
  text.resize((text.size() / word + 1) * word);
  if (text.size() > CUCONST_NAME_WORDS * word) {
    throw std::runtime_error("the names take over " + std::to_string(CUCONST_NAME_WORDS * word - 1) +
                             " bytes together; use --share '*', or give some in CUCONST_SHARE at run time");
  }
  std::string definitions;
  for (std::size_t at = 0; at < text.size(); at += word) {
    definitions += ",--defsym=cuconst_share_" + std::to_string(at / word) + "=0x";
    for (std::size_t i = word; i-- > 0;) {
      char digits[3];
      std::snprintf(digits, sizeof digits, "%02x", static_cast<unsigned char>(text[at + i]));
      definitions += digits;
    }
  }
  return definitions;
}

std::string link_flags(const std::vector<std::string>& lists, const std::string& compiler) {
  const std::string names = name_definitions(lists);
  const std::filesystem::path folder = library_folder();
  const std::filesystem::path hooks = folder / "libcuconst_repair.a";
  const std::filesystem::path wrappers = folder / "libcuconst_stub.a";
  const std::filesystem::path library = folder / "libcuconst.so";
  for (const auto& needed : {hooks, wrappers, library}) {
    if (std::filesystem::exists(needed)) continue;
    throw std::runtime_error(
        "the repair needs " + needed.string() +
        ", which is missing; build and install cuconst on a machine with the CUDA toolkit");
  }
  if (compiler != "nvcc") {
    return "-Wl,--whole-archive " + as_pattern(hooks) + " -Wl,--no-whole-archive " + as_pattern(wrappers) +
           " " + as_pattern(library) + " -Xlinker -rpath -Xlinker " + as_pattern(folder) +
           " -Wl," CUCONST_WRAP_OPTIONS + names + "\n";
  }
  return "-Xnvlink=--ignore-host-info -Xlinker=--whole-archive," + as_pattern(hooks) +
         ",--no-whole-archive," + as_pattern(wrappers) + "," + as_pattern(library) + ",-rpath," +
         as_pattern(folder) + " -Xlinker=" CUCONST_WRAP_OPTIONS + names + "\n";
}

}  // namespace

command link_flags_command() {
  const auto lists = std::make_shared<std::vector<std::string>>();
  const auto compiler = std::make_shared<std::string>("nvcc");
  const auto run = [lists, compiler] {
    write_stream(stdout, link_flags(*lists, *compiler));
    return status_ok;
  };
  return {
      "link-flags",
      "Print the link flags that repair a program without recompiling it",
      R"(Examples:
  nvcc -o app *.o $(cuconst link-flags --share gravity,sim::params)
  nvcc -shared -o plugin.so plugin.o $(cuconst link-flags --share 'scale<float>')
  g++ -o app *.o $(cuconst link-flags --for g++ --share gravity) -lcudart
  nvcc -o app *.o $(cuconst link-flags)    # only names as strings and pointers to symbols)",
      {{"--share", lists.get(), "NAMES", "Variables to share, as check prints them, with commas; * for all"},
       {"--for",
        compiler.get(),
        "COMPILER",
        "What runs the link: nvcc (the default), g++ or clang",
        {"nvcc", "g++", "gcc", "clang", "clang++"}}},
      run};
}

}  // namespace cuconst::tool::cli
