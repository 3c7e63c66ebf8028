// New lines take the indentation and the line end of their neighbours.
#include "tool/fix/insertions.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "names/identity.hpp"
#include "tool/util/lists.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::fix {
namespace {

using line_list = std::vector<std::string>;

constexpr std::string_view guard = "#if defined(__CUDACC__) || defined(__HIPCC__)";
// nvcc refuses to share an extern in a file that it compiles without -rdc.
constexpr std::string_view rdc_guard = "#if defined(__CUDACC_RDC__) || !defined(__NVCC__)";

bool mentions(const token& directive, std::string_view word) {
  return std::find(directive.words.begin(), directive.words.end(), word) != directive.words.end();
}

const token& opening_of(const outlined_file& file, std::size_t branch) {
  return file.tokens()[file.branches()[branch].opening];
}

bool names_gpu_compiler(std::string_view word) {
  return word == "__CUDACC__" || word == "__NVCC__" || word == "__HIPCC__" || word == "__HIP__";
}

// Whether the branch's own directive is `#ifdef __CUDACC__` or the guard, or says as much.
bool asks_for_gpu(const outlined_file& file, std::size_t branch) {
  if (branch == 0) return false;
  const token& opening = opening_of(file, branch);
  if (opening.is_directive("else")) {
    const token& first = opening_of(file, file.branches()[branch].chain);
    return first.is_directive("ifndef") && any(first.words, names_gpu_compiler);
  }
  if (ends_with(opening.text, "ndef") || mentions(opening, "!") || mentions(opening, "=")) return false;
  // Each side of every || must name one.
  bool has_name = false;
  for (std::size_t at = 0; at < opening.words.size(); ++at) {
    has_name |= names_gpu_compiler(opening.words[at]);
    if (opening.words[at] != "|") continue;
    if (!std::exchange(has_name, false)) return false;
    ++at;
  }
  return has_name;
}

bool is_for_gpu_alone(const outlined_file& file, std::size_t branch) {
  while (branch != 0 && !asks_for_gpu(file, branch)) branch = file.branches()[branch].parent;
  return branch != 0;
}

// Whether the file's own conditions show that other compilers read it.
bool expects_other_compilers(const outlined_file& file) {
  return std::any_of(file.tokens().begin(), file.tokens().end(), [](const token& each) {
    if (!each.is_directive() || !starts_with(each.text, "if")) return false;
    const bool asks_for_cpp =
        mentions(each, "__cplusplus") && (each.text != "if" || mentions(each, "defined"));
    return asks_for_cpp || any(each.words, names_gpu_compiler);
  });
}

// The innermost branch that holds all the users of the #include, and opens before the file's first code.
std::size_t branch_for_include(const outlined_file& file, const std::vector<const token*>& users) {
  const std::vector<token>& tokens = file.tokens();
  const token& first_code =
      *std::find_if(tokens.begin(), tokens.end(), [](const token& each) { return !each.is_directive(); });
  std::size_t branch = first_code.branch;
  for (const token* each : users) {
    while (!file.is_within(each->branch, branch)) branch = file.branches()[branch].parent;
  }
  return branch;
}

// A .cpp file can take the macro after a plain `static __constant__`. Anything else may mean something else
// to it, such as an `extern` that nothing defines, or be meant for builds that have no GPU code at all.
bool needs_guards(const outlined_file& file, const std::vector<share_line>& lines, std::size_t outermost,
                  const inclusion& included) {
  if (included.by_c || expects_other_compilers(file)) return true;
  return std::any_of(lines.begin(), lines.end(), [&](const share_line& each) {
    const bool suits_cpp = each.is_static && each.declared.name().branch == outermost;
    return !each.declared.names_its_space() || (included.by_cpp && !suits_cpp);
  });
}

line_list guarded(line_list lines, std::string_view condition = guard) {
  lines.insert(lines.begin(), std::string(condition));
  lines.emplace_back("#endif");
  return lines;
}

std::string joined(const line_list& lines, const std::string& before, const std::string& after) {
  std::string text;
  for (const std::string& line : lines) text.append(before).append(line).append(after);
  return text;
}

// ---- The #include

bool is_guard(const token& each) {
  std::string text = "#" + each.text;
  for (const std::string& word : each.words) text += word;
  return each.is_directive() && text == names::without_spaces(guard);
}

bool has_include_for(const outlined_file& file, const std::vector<const token*>& users, bool with_guards) {
  std::vector<const token*> includes;
  for (const token& each : file.tokens()) {
    const std::string_view path = each.included_path();
    if (path != "cuconst/declare.hpp" && path != "cuconst/cuconst.hpp") continue;
    // A guard that was added earlier lets every build pass that sees the new lines.
    const bool has_guard = with_guards && &each != file.tokens().data() && is_guard((&each)[-1]);
    includes.push_back(has_guard ? &each - 1 : &each);
  }
  return all(users, [&](const token* user) {
    return any(includes,
               [&](const token* each) { return each < user && file.is_within(user->branch, each->branch); });
  });
}

// The branch's first token, not counting `#pragma once` and the #define of an include guard.
const token& first_content_of(const outlined_file& file, std::size_t branch) {
  const token* opening = branch != 0 ? &opening_of(file, branch) : nullptr;
  const auto is_preamble = [&](const token& each) {
    if (each.is_directive("pragma")) return mentions(each, "once");
    return each.is_directive("define") && opening != nullptr && !each.words.empty() &&
           mentions(*opening, each.words[0]);
  };
  const token* each = opening != nullptr ? opening + 1 : file.tokens().data();
  while (is_preamble(*each)) ++each;
  return *each;
}

bool follows_blank_line(const outlined_file& file, std::size_t line_start) {
  if (line_start == file.start_of_line(0)) return false;
  return file.text().find_first_not_of(" \t\r\n", file.start_of_line(line_start - 1)) >= line_start;
}

// A comment right above a line is about that line, and stays with it.
std::size_t above_its_comments(const outlined_file& file, const token& first) {
  const std::size_t earliest =
      &first != file.tokens().data() ? file.start_of_next_line((&first - 1)->end) : file.start_of_line(0);
  std::size_t start = file.start_of_line(first.begin);
  while (start > earliest && !follows_blank_line(file, start)) start = file.start_of_line(start - 1);
  return start;
}

change include_for(const outlined_file& file, std::size_t branch, bool with_guards) {
  line_list added{"#include <cuconst/declare.hpp>"};
  if (with_guards && !is_for_gpu_alone(file, branch)) added = guarded(added);
  const token& first = first_content_of(file, branch);
  const bool joins_others = first.is_directive("include");
  const std::size_t offset = joins_others ? file.start_of_line(first.begin) : above_its_comments(file, first);
  if (!joins_others && follows_blank_line(file, offset)) added.emplace_back();
  return {offset, joined(added, "", line_end_near(file.text(), offset))};
}

// ---- The macros

// The semicolon that the macro follows. It is the last on the declaration's line, if that line ends with
// whole statements in the same scope. Otherwise it is the declaration's own, in the middle of the line.
const token& anchor_of(const outlined_file& file, const share_line& line) {
  const std::size_t line_end = file.start_of_next_line(line.declared.semicolon().begin);
  const token* last = &line.declared.semicolon();
  int depth = 0;
  while (last != &file.tokens().back() && last[1].begin < line_end && depth >= 0) {
    ++last;
    depth += last->is("{") ? 1 : last->is("}") ? -1 : 0;
  }
  return depth == 0 && last->is(";") ? *last : line.declared.semicolon();
}

std::string indentation_of(const outlined_file& file, const share_line& line) {
  // A macro with no semicolon, such as BEGIN_NAMESPACE, may count as the start of the declaration.
  const std::vector<const token*>& tokens = line.declared.whole->tokens;
  const auto space = std::find_if(tokens.begin(), tokens.end(), [](const token* each) {
    return each->is("__constant__") || each->is("__device__");
  });
  const bool is_early = space != tokens.end() && (*space)->begin < line.declared.name().begin;
  const std::size_t start = file.start_of_line((is_early ? *space : &line.declared.name())->begin);
  return file.text().substr(start, file.text().find_first_not_of(" \t", start) - start);
}

change macros_after(const outlined_file& file, const token& anchor, const std::vector<share_line>& lines,
                    bool with_guards) {
  const std::string& text = file.text();
  const std::string line_end = line_end_near(text, anchor.end);
  const std::size_t next_line = file.start_of_next_line(anchor.begin);
  const bool is_last_line = file.start_of_line(next_line) != next_line;  // and has no line end
  const bool code_follows = &anchor != &file.tokens().back() && (&anchor + 1)->begin < next_line;
  const bool would_be_continued = is_last_line && text.find('\\', anchor.end) != std::string::npos;
  const bool is_inside_line = code_follows || would_be_continued;
  with_guards &= !is_for_gpu_alone(file, anchor.branch);
  const bool has_extern = any(lines, std::mem_fn(&share_line::is_extern));

  const std::string indentation =
      is_inside_line && !with_guards && !has_extern ? "" : indentation_of(file, lines[0]);
  line_list added;
  for (const share_line& each : lines) added.push_back(indentation + "CUCONST_SHARE(" + each.argument + ");");
  if (has_extern) added = guarded(added, rdc_guard);
  if (with_guards) added = guarded(added);
  if (is_inside_line)
    return {anchor.end,
            with_guards || has_extern ? line_end + joined(added, "", line_end) : joined(added, " ", "")};
  return {next_line, is_last_line ? joined(added, line_end, "") : joined(added, "", line_end)};
}

}  // namespace

change pragma_once_for(const outlined_file& file) {
  const std::size_t offset = above_its_comments(file, file.tokens().front());
  return {offset, "#pragma once" + line_end_near(file.text(), offset)};
}

std::vector<change> insertions_for(const outlined_file& file, std::vector<share_line> lines,
                                   const inclusion& included) {
  const auto key = [](const share_line& each) { return std::tie(each.declared.name().begin, each.argument); };
  std::sort(lines.begin(), lines.end(),
            [&](const auto& one, const auto& other) { return key(one) < key(other); });
  const auto are_equal = [&](const share_line& one, const share_line& other) {
    return key(one) == key(other);
  };
  lines.erase(std::unique(lines.begin(), lines.end(), are_equal), lines.end());

  std::vector<const token*> users;
  users.reserve(lines.size());
  for (const share_line& each : lines) users.push_back(&each.declared.name());
  const std::size_t branch = branch_for_include(file, users);
  const bool with_guards = needs_guards(file, lines, branch, included);
  std::vector<change> insertions;
  if (!has_include_for(file, users, with_guards))
    insertions.push_back(include_for(file, branch, with_guards));
  std::map<const token*, std::vector<share_line>> by_anchor;
  for (const share_line& each : lines) by_anchor[&anchor_of(file, each)].push_back(each);
  for (const auto& [anchor, group] : by_anchor)
    insertions.push_back(macros_after(file, *anchor, group, with_guards));
  return insertions;
}

}  // namespace cuconst::tool::fix
