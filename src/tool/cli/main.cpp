// The cuconst command. This file turns the commands' descriptions into a CLI11 parser, runs the command that
// was chosen, and turns any exception into a message and exit status 2.
#include <CLI/CLI.hpp>
#include <filesystem>

#include "tool/cli/command.hpp"
#include "tool/cli/installation.hpp"
#include "tool/util/lists.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::cli {
namespace {

std::vector<command> all_commands() {
  std::vector<command> commands;
  commands.push_back(check_command());
  commands.push_back(fix_command());
  commands.push_back(list_command());
  commands.push_back(run_command());
  commands.push_back(link_flags_command());
  return commands;
}

// CLI11 takes the word `[a,b]` for two values. A mark in front hides it, and comes off after parsing.
constexpr char shield = '\x01';

std::vector<std::string> shielded_in_reverse(std::vector<std::string> words) {
  for (std::string& word : words) {
    if (word[0] == '[' || word[0] == shield) word.insert(0, 1, shield);
  }
  std::reverse(words.begin(), words.end());
  return words;
}

void add_argument(CLI::App& parser, const argument& what) {
  if (bool* const* flag = std::get_if<bool*>(&what.value)) {
    parser.add_flag(what.name, **flag, what.help);
    return;
  }
  CLI::Option* option =
      std::visit([&](auto* value) { return parser.add_option(what.name, *value, what.help); }, what.value);
  option->type_name(what.value_name);
  option->transform([](const std::string& word) { return word.substr(word[0] == shield ? 1 : 0); });
  if (!what.choices.empty()) option->check(CLI::IsMember(what.choices).description(""));
  if (what.name[0] != '-') {
    option->required();
  } else {
    // Otherwise a repeatable option would swallow the positional arguments after it.
    option->allow_extra_args(false);
  }
}

[[noreturn]] void refuse_command(const std::string& typed, const std::vector<command>& commands) {
  std::vector<std::string> names{"help"};
  for (const command& each : commands) names.push_back(each.name);
  std::string meant = closest_to(typed, names);
  std::error_code missing;
  if (typed == "version") {
    meant = "--version";
  } else if (meant.empty() && std::filesystem::exists(typed, missing)) {
    meant = "check " + shell_word(typed);
  }
  throw std::runtime_error("'" + typed + "' is not a command; " +
                           (meant.empty() ? "see 'cuconst help'" : "did you mean 'cuconst " + meant + "'?"));
}

// `help [COMMAND]` becomes `[COMMAND] --help`. What is neither a command nor an option is refused.
void expand_help(std::vector<std::string>& words, const std::vector<command>& commands) {
  if (!words.empty() && words[0] == "help") {
    if (words.size() > 2) throw std::runtime_error("help takes at most one command; see 'cuconst help'");
    words.erase(std::remove(words.begin(), words.end(), "help"), words.end());
    words.emplace_back("--help");
  }
  const auto is_typed = [&](const command& each) { return each.name == words[0]; };
  if (!words.empty() && !starts_with(words[0], "-") && !any(commands, is_typed))
    refuse_command(words[0], commands);
}

int parse_and_run(std::vector<std::string> words) {
  CLI::App tool("Finds CUDA __constant__ and __device__ variables whose per-file copies disagree.",
                "cuconst");
  tool.set_version_flag("--version", "cuconst " CUCONST_VERSION);
  tool.add_flag_callback(
      "--prefix", [] { throw CLI::CallForVersion(installed_prefix(), status_ok); },
      "Print the folder that has include/ and share/cuconst/cuconst.cpp");
  tool.footer("'cuconst help COMMAND' shows a command's options, with examples.");
  tool.require_subcommand(0, 1);
  const std::vector<command> commands = all_commands();
  for (const command& each : commands) {
    CLI::App& parser = *tool.add_subcommand(each.name, each.summary);
    parser.group("Commands")->footer(each.footer)->positionals_at_end(each.wraps_a_program);
    for (const argument& what : each.arguments) add_argument(parser, what);
  }
  expand_help(words, commands);
  try {
    tool.parse(shielded_in_reverse(std::move(words)));
  } catch (const CLI::Success& request) {
    return tool.exit(request);
  } catch (const CLI::ParseError& mistake) {
    const std::string name =
        tool.get_subcommands().empty() ? "" : tool.get_subcommands()[0]->get_name() + " ";
    throw std::runtime_error(std::string(mistake.what()) + "; see 'cuconst " + name + "--help'");
  }
  for (const command& each : commands) {
    if (tool.got_subcommand(each.name)) return each.run();
  }
  std::cerr << tool.help();
  return status_not_judged;
}

}  // namespace
}  // namespace cuconst::tool::cli

int main(int count, char** words) {
  try {
    return cuconst::tool::cli::parse_and_run({words + std::min(count, 1), words + count});
  } catch (const std::bad_alloc&) {
    std::cerr << "cuconst: ran out of memory, so there is no verdict; allow it more, or name fewer files\n";
    return cuconst::tool::cli::status_not_judged;
  } catch (const std::exception& failure) {
    std::cerr << "cuconst: " << cuconst::tool::printable(failure.what()) << '\n';
    return cuconst::tool::cli::status_not_judged;
  }
}
