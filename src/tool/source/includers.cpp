// The index comes from a plain search of the text, which is fast. Only the files that it names are outlined.
#include "tool/source/includers.hpp"

#include <set>

#include "tool/source/outline.hpp"
#include "tool/source/source_file.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

namespace fs = std::filesystem;

bool is_cpp_file(const fs::path& file) {
  static const std::set<fs::path> extensions{".cpp", ".cc", ".cxx", ".c++", ".cp", ".C"};
  return extensions.count(file.extension()) != 0;
}

bool is_source_file(const fs::path& file) {
  static const std::set<fs::path> headers{".cuh", ".h",   ".hpp", ".hh",  ".hxx", ".h++",
                                          ".H",   ".inc", ".inl", ".ipp", ".tpp", ".tcc"};
  return is_compiled_file(file) || headers.count(file.extension()) != 0;
}

// Except in hidden folders and through links to folders.
std::vector<fs::path> source_files_under(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code failure;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, failure);
  for (; entry != fs::recursive_directory_iterator(); entry.increment(failure)) {
    if (starts_with(entry->path().filename().native(), ".")) entry.disable_recursion_pending();
    if (is_source_file(entry->path()) && entry->is_regular_file(failure)) found.push_back(entry->path());
  }
  return found;
}

std::set<std::string> base_names_included_by(std::string_view text) {
  constexpr std::string_view keyword = "include";
  std::set<std::string> found;
  for (std::size_t at = text.find(keyword); at != std::string_view::npos; at = text.find(keyword, at + 1)) {
    const std::size_t opening = text.find_first_not_of(" \t", at + keyword.size());
    if (opening == std::string_view::npos || (text[opening] != '"' && text[opening] != '<')) continue;
    const std::size_t closing = text.find_first_of("\">\r\n", opening + 1);
    found.emplace(base_name(text.substr(opening + 1, closing - opening - 1)));
  }
  return found;
}

// A quoted path is looked up beside the including file first, so a file that is there settles it.
bool may_include(const token& directive, const fs::path& includer, const std::string& name,
                 const fs::path& header) {
  const std::string path(directive.included_path());
  if (path.empty() || base_name(path) != name) return false;
  std::error_code missing;
  const fs::path neighbour = fs::canonical(includer.parent_path() / path, missing);
  if (directive.words[0][0] == '"' && !missing) return neighbour == header;
  const bool may_be_anywhere = name != header.filename() || path.find("./") != std::string::npos;
  return may_be_anywhere || path == header || ends_with(header.native(), "/" + path);
}

// Returns whether `includer` does include the header, under the base name `name`.
bool add_includes(const fs::path& includer, const std::string& name, const fs::path& header, inclusion& to) {
  const outlined_file file(text_or_nothing(includer));
  bool is_included = false;
  for (const token& each : file.tokens()) {
    if (!may_include(each, includer, name, header) || file.is_dead(each.branch)) continue;
    is_included = true;
    const statement* whole = file.statement_of(each);
    if (whole == nullptr || !whole->scope.namespaces.empty()) {
      to.in_braces_at = shown_path(includer) + ":" + std::to_string(each.line);
    }
  }
  return is_included;
}

}  // namespace

bool is_compiled_file(const fs::path& file) {
  return is_cpp_file(file) || file.extension() == ".c" || file.extension() == ".cu";
}

include_index::include_index(const fs::path& folder) : files_(source_files_under(folder)) {
  std::error_code failure;
  for (const fs::path& path : files_) {
    by_name_.emplace(path.filename(), path);
    if (fs::is_symlink(path, failure)) link_names_.emplace(fs::canonical(path, failure), path.filename());
    for (const std::string& name : base_names_included_by(text_or_nothing(path)))
      includers_.emplace(name, path);
  }
}

fs::path include_index::file_included_by(const token& directive, const fs::path& includer) const {
  std::set<fs::path> fitting;
  for (auto [each, end] = by_name_.equal_range(std::string(base_name(directive.included_path())));
       each != end; ++each) {
    std::error_code gone;
    const fs::path real = fs::canonical(each->second, gone);
    if (may_include(directive, includer, each->first, real)) fitting.insert(real);
  }
  return fitting.size() == 1 ? *fitting.begin() : fs::path();
}

inclusion include_index::inclusion_of(const fs::path& header) const {
  inclusion found;
  std::set<fs::path> seen{header};
  std::vector<fs::path> pending{header};
  while (!pending.empty()) {
    std::error_code gone;
    const fs::path included = fs::canonical(pending.back(), gone);
    pending.pop_back();
    std::set<std::string> names{included.filename()};
    for (auto [link, end] = link_names_.equal_range(included); link != end; ++link)
      names.insert(link->second);
    for (const std::string& name : names) {
      for (auto [each, end] = includers_.equal_range(name); each != end; ++each) {
        const fs::path& includer = each->second;
        if (!add_includes(includer, name, included, found) || !seen.insert(includer).second) continue;
        found.by_c |= includer.extension() == ".c";
        found.by_cpp |= is_cpp_file(includer);
        found.files.insert(includer);
        pending.push_back(includer);
      }
    }
  }
  return found;
}

}  // namespace cuconst::tool
