// Types are guessed from the nearest earlier declaration of a name. A wrong guess cannot hide a fault for
// good, since `check` on the rebuilt program reports any write that misses the overloads.
#include "tool/fix/uploads.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "tool/fix/declarations.hpp"
#include "tool/source/includers.hpp"
#include "tool/source/source_file.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool::fix {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view upload_function = "cudaMemcpyToSymbol";

// Some neighbouring tokens of a file.
struct token_span {
  const token* first = nullptr;
  const token* end = nullptr;

  const token* find(std::string_view code) const {
    return std::find_if(first, end, [&](const token& each) { return each.is(code); });
  }
  bool has(std::string_view code) const { return find(code) != end; }
};

// Of the call whose name this is. There are none if it is no call.
std::vector<token_span> arguments_after(const tokenized_file& file, const token& name) {
  const token_span rest{&name + 1, &file.tokens().back() + 1};
  if (rest.first == rest.end || !(rest.first->is("(") || rest.first->is("<"))) return {};
  std::vector<token_span> arguments;
  const token* start = rest.find("(");
  int depth = 0;
  for (const token* each = start; each != rest.end; ++each) {
    depth += bracket_step(*each);
    if (depth == 0 || (depth == 1 && each->is(",")))
      arguments.push_back({std::exchange(start, each) + 1, each});
    if (depth == 0) return arguments;
  }
  return {};
}

// The `const T&` of the nearest earlier `const T& name`. It is empty if there is none.
token_span type_of(const tokenized_file& file, const token& name) {
  const token* const start = file.tokens().data();
  for (const token* each = &name; each != start;) {
    if (!(--each)->is(name.text) || !each[1].is_one_of({",", ")", "=", ";", "["})) continue;
    const token* first = each;
    while (first != start && (first[-1].is_word() || first[-1].is_one_of({"*", "&", "::", "<", ">"})))
      --first;
    if (first != each && first->is_word() && !first->is("return")) return {first, each};
  }
  return {};
}

// The function among whose parameters the type stands, if it does.
const token* function_around(const tokenized_file& file, const token_span& type) {
  int depth = 0;
  for (const token* each = type.first; each != nullptr && each > file.tokens().data() + 1;) {
    if ((--each)->is_one_of({";", "{", "}"})) break;
    depth += bracket_step(*each);
    if (depth > 0) return each - 1;
  }
  return nullptr;
}

// A call of cudaMemcpyToSymbol or cudaMemcpyToSymbolAsync.
class upload {
 public:
  upload(const tokenized_file& file, const token& name, token_span symbol, token_span source)
      : file_(&file), name_(&name), symbol_(symbol), source_(source) {}

  const token& name() const { return *name_; }
  bool is_on(int line) const { return name_->line <= line && line <= source_.end->line; }

  // The function whose parameter is the symbol, if it is one.
  const token* wrapper(const std::string& variable) const {
    return function_around(*file_, type_of_symbol(variable));
  }

  // include/cuconst/detail/overloads.hpp says why these go to the runtime.
  bool misses_overloads(const std::string& variable) const {
    const token_span type = type_of_symbol(variable);
    const bool is_opaque =
        is_const_void(cast_in(symbol_).value_or(type)) || (type.has("const") && type.has("&"));
    return name_[1].is("<") ||
           (is_opaque && is_const_void(cast_in(source_).value_or(type_of(*file_, *source_.first))));
  }

 private:
  static bool is_const_void(const token_span& type) { return type.has("const") && type.has("void"); }

  // The type in the cast that an argument starts with.
  static std::optional<token_span> cast_in(const token_span& argument) {
    if (argument.first->is("(")) return token_span{argument.first, argument.find(")")};
    if (ends_with(argument.first->text, "_cast")) return token_span{argument.first, argument.find(">")};
    return std::nullopt;
  }

  // Empty if the call names the variable itself.
  token_span type_of_symbol(const std::string& variable) const {
    if (symbol_.has(bare_name(variable))) return {};
    const token* last = symbol_.end - 1;
    while (last->is(")") && last > symbol_.first) --last;
    return last->is_word() ? type_of(*file_, *last) : token_span{};
  }

  const tokenized_file* file_;
  const token* name_;
  token_span symbol_;
  token_span source_;
};

std::vector<upload> uploads_in(const tokenized_file& file) {
  std::vector<upload> found;
  for (const token& each : file.tokens()) {
    if (!each.is_word() || !starts_with(each.text, upload_function) || file.is_dead(each.branch)) continue;
    const std::vector<token_span> arguments = arguments_after(file, each);
    if (arguments.size() >= 2) found.emplace_back(file, each, arguments[0], arguments[1]);
  }
  return found;
}

class rerouter {
 public:
  explicit rerouter(const fs::path& folder) : folder_(folder) {}

  void reroute(party& writer, const std::string& variable) {
    const tokenized_file& file = text_of(find_source(writer.at.file, writer.binary, folder_));
    if (writer.route == host_route::wrapper) return follow_into_wrapper(writer, file, variable);
    for (const upload& each : uploads_in(file)) {
      const bool is_missed = each.is_on(writer.at.line) && each.misses_overloads(variable);
      if (is_missed) writer.route = host_route::wrapper;
    }
  }

 private:
  const tokenized_file& text_of(const fs::path& file) {
    auto known = texts_.find(file);
    if (known == texts_.end()) known = texts_.try_emplace(file, text_or_nothing(file)).first;
    return known->second;
  }

  // Whether the write may be a call of that function. An edit of ours moves the lines of a file.
  static bool calls(const tokenized_file& file, int line, const token& function,
                    const std::string& variable) {
    const bool may_have_moved = file.text().find("<cuconst/declare.hpp>") != std::string::npos;
    return any(file.tokens(), [&](const token& each) {
      return each.is(function.text) && (each.line == line || may_have_moved) &&
             any(arguments_after(file, each),
                 [&](const token_span& one) { return one.has(bare_name(variable)); });
    });
  }

  // The wrapper is found by its name, which must fit in one file only. A .cpp file gets no overloads from
  // declare.hpp.
  void follow_into_wrapper(party& writer, const tokenized_file& caller, const std::string& variable) {
    std::vector<place> found;
    for (const fs::path& path : files_with_uploads()) {
      for (const upload& each : uploads_in(text_of(path))) {
        const token* function = each.wrapper(variable);
        if (function == nullptr || !calls(caller, writer.at.line, *function, variable)) continue;
        if (each.misses_overloads(variable) || is_cpp_file(path)) return;
        found.push_back({path, each.name().line});
      }
    }
    if (found.empty() || any(found, [&](const place& each) { return each.file != found[0].file; })) return;
    writer.route = host_route::symbol;
    writer.at = found[0];
  }

  const std::vector<fs::path>& files_with_uploads() {
    if (files_with_uploads_) return *files_with_uploads_;
    std::vector<fs::path>& found = files_with_uploads_.emplace();
    for (const fs::path& each : source_files_under(folder_)) {
      if (text_or_nothing(each).find(upload_function) != std::string::npos) found.push_back(each);
    }
    return found;
  }

  const fs::path& folder_;
  std::map<fs::path, tokenized_file> texts_;
  std::optional<std::vector<fs::path>> files_with_uploads_;
};

}  // namespace

void reroute_uploads(program_facts& facts, const fs::path& folder) {
  rerouter reader(folder);
  for (variable& of : facts.variables) {
    for (copy& each : of.copies) {
      for (party& writer : each.writers) {
        if (is_host(writer) && is_by_symbol(writer.route) && !each.is_shared())
          reader.reroute(writer, of.name);
      }
    }
  }
}

const token* wrapper_call_at(const tokenized_file& file, int line, const std::string& variable) {
  for (const upload& each : uploads_in(file)) {
    if (each.is_on(line) && each.wrapper(variable) != nullptr) return &each.name();
  }
  return nullptr;
}

}  // namespace cuconst::tool::fix
