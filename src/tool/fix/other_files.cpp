// Names are compared as the text spells them. A false match costs the user an edit by hand, and a missed one
// a broken build.
#include "tool/fix/other_files.hpp"

#include <cctype>

#include "tool/source/source_file.hpp"
#include "tool/source/unit.hpp"
#include "tool/util/lists.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::fix {
namespace {

namespace fs = std::filesystem;

// Far quicker than reading the text as tokens.
std::set<std::string> names_in(const std::string& text, const std::set<std::string>& names) {
  const auto is_letter = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
  std::set<std::string> found;
  for (auto end = text.begin(); end != text.end();) {
    const auto start = std::find_if(end, text.end(), is_letter);
    end = std::find_if_not(start, text.end(), is_letter);
    if (std::string word(start, end); names.count(word) != 0) found.insert(std::move(word));
  }
  return found;
}

// What later code can use: definitions, macros, typedefs, and `vector` after `#include <vector>`.
std::set<std::string> names_given_by(const indexed_file& file) {
  std::set<std::string> names = file.defined_names();
  names.merge(file.macro_names());
  for (const token& each : file.tokens()) {
    if (!each.included_path().empty()) names.insert(fs::path(each.included_path()).stem());
    const statement* whole = each.is_one_of({"typedef", "using"}) ? file.statement_of(each) : nullptr;
    if (whole == nullptr || whole->tokens.size() < 3) continue;
    names.insert(whole->tokens[whole->has("=") ? 1 : whole->tokens.size() - 2]->text);
  }
  return names;
}

// A name that the header's text uses, and that every file which includes it today has given it first.
std::string name_that_is_lacking(const fs::path& header, const indexed_file& text, const std::string& before,
                                 source_locator& sources) {
  std::set<std::string> needed;
  for (const token& each : text.tokens()) {
    if (each.is_word() && !text.is_dead(each.branch)) needed.insert(each.text);
  }
  for (const std::string& name : names_given_by(indexed_file(before + text.text()))) needed.erase(name);
  bool is_seen = false;
  for (const fs::path& includer : sources.inclusion_of(header).files) {
    if (needed.empty() || !is_compiled_file(includer)) continue;
    const std::optional<std::string> earlier = unit::text_before(sources.index(), includer, header);
    if (!earlier) continue;
    is_seen = true;
    const std::set<std::string> given = names_given_by(indexed_file(*earlier));
    for (auto name = needed.begin(); name != needed.end();)
      name = given.count(*name) != 0 ? std::next(name) : needed.erase(name);
  }
  return is_seen && !needed.empty() ? *needed.begin() : "";
}

std::string why_not_included(const fs::path& header, const indexed_file& added, const std::string& before,
                             const std::string& after, const owner_edit& owner, source_locator& sources) {
  const indexed_file own(before + after);
  const std::set<std::string> taken = added.defined_names();
  for (const std::string& name : own.defined_names()) {
    if (taken.count(name) != 0 && owner.removed.count(name) == 0) return "both define '" + name + "'";
  }
  for (const std::string& name : own.functions_with_defaults()) {
    if (added.functions_with_defaults().count(name) != 0)
      return "both give '" + name + "' a default argument";
  }
  for (const token& each : own.tokens()) {
    if (each.begin < before.size()) continue;
    for (const std::string& word : each.is_directive() ? each.words : std::vector<std::string>{each.text}) {
      const std::vector<std::string>& macro = added.words_of_macro(word);
      if (!macro.empty() && macro != own.words_of_macro(word))
        return "its macro '" + word + "' would change what that name means there";
    }
  }
  if (const token* name = added.first_external_definition())
    return "that defines '" + name->text + "', which only one file may";
  const std::string lacking = name_that_is_lacking(header, added, before, sources);
  return lacking.empty() ? "" : "that needs '" + lacking + "' to be declared first";
}

}  // namespace

other_declarations::other_declarations(source_locator& sources, const std::set<std::string>& names)
    : sources_(sources) {
  if (names.empty()) return;
  for (const fs::path& path : sources.index().files()) {
    std::string text = text_or_nothing(path);
    const std::set<std::string> mentioned = names_in(text, names);
    std::error_code gone;
    if (mentioned.empty()) continue;
    const indexed_file file(std::move(text));
    for (const std::string& name : mentioned) {
      for (const declarator& each : file.declarators_named(name)) {
        // A function of that name, or the argument of a macro.
        if (each.has_value_in_round_brackets() && !each.names_its_space()) continue;
        by_name_[name].push_back({fs::canonical(path, gone), each.name().line, each.namespaces(),
                                  each.specifier("extern") != nullptr, each.specifier("static") != nullptr});
      }
    }
  }
}

std::string other_declarations::obstacle_to(const declarator& declared, const fs::path& header,
                                            const fs::path& owner) const {
  const auto found = by_name_.find(declared.name().text);
  if (found == by_name_.end()) return "";
  std::vector<sighting> others;
  // A file of the header's name is another version of it, or its installed copy.
  append_if(others, found->second, [&](const sighting& each) {
    return each.namespaces == declared.namespaces() && each.file.filename() != header.filename() &&
           each.file != owner;
  });
  const bool has_other_definition =
      any(others, [](const sighting& each) { return !each.is_extern && !each.is_static; });
  const auto reads_header = [&](const fs::path& file) {
    return file == owner || sources_.inclusion_of(header).files.count(file) != 0;
  };
  for (const sighting& each : others) {
    const std::set<fs::path>& includers = sources_.inclusion_of(each.file).files;
    if ((each.is_extern && !has_other_definition) || reads_header(each.file) ||
        std::any_of(includers.begin(), includers.end(), reads_header))
      return shown_path(each.file) + ":" + std::to_string(each.line) + " declares it too";
  }
  return "";
}

std::map<fs::path, std::string> obstacles_to_includes(const owner_edit& owner,
                                                      const std::set<fs::path>& guarded,
                                                      source_locator& sources) {
  std::map<fs::path, std::string> obstacles;
  const std::string& text = owner.source->text();
  unit whole(sources.index(), guarded);
  std::string before;
  std::size_t done = 0;
  for (const auto& [offset, header] : owner.includes) {
    before += whole.read(owner.file, text.substr(done, offset - done));
    done = offset;
    const indexed_file added(whole.include(header));
    const std::string after = unit(whole).read(owner.file, text.substr(done));
    const std::string cause = why_not_included(header, added, before, after, owner, sources);
    if (!cause.empty())
      obstacles[header] = shown_path(owner.file) + " cannot include the header, since " + cause;
    before += added.text();
  }
  return obstacles;
}

std::string obstacle_to_guard(const fs::path& header, const tokenized_file& text, source_locator& sources) {
  if (text.branches().size() == 1) return "";
  for (const fs::path& includer : sources.inclusion_of(header).files) {
    unit whole(sources.index());
    whole.include(includer);
    if (whole.times_read(header) > 1)
      return shown_path(includer) + " includes the header twice, which has no include guard";
  }
  return "";
}

}  // namespace cuconst::tool::fix
