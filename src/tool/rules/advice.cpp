// There are three cures. The macro joins the copies of one declaration, for the writes that go through the
// library. The relink joins all copies of one name, for nearly any write by the host. With -rdc there is only
// one copy, which cures everything, but changes the build.
#include "tool/rules/advice.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "tool/rules/kinship.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

bool is_written_by(const finding& what, host_route route) {
  return any(what.writers, [&](const party& who) { return is_host(who) && who.route == route; });
}

// The relink goes by the name alone. Each copy of that name must be known to be the same variable, or be
// unused, or be one of those that the finding is about.
bool name_fits_nothing_else(const variable& of, const copy_list& involved) {
  const auto definition =
      std::find_if(involved.begin(), involved.end(), [](const copy* each) { return !each->was_extern; });
  const copy& model = definition != involved.end() ? **definition : *involved[0];
  const std::set<const copy*> in_finding(involved.begin(), involved.end());
  std::size_t uploaded = 0;
  bool is_proven = true;
  for (const copy& each : of.copies) {
    if (!each.has_storage()) continue;
    const kinship kin = &each == &model ? kinship::one_variable : kinship_of(model, each);
    if (kin == kinship::unrelated || each.size != model.size || each.constant != model.constant) return false;
    const bool is_unused =
        each.writers.empty() && each.readers.empty() && !each.is_open() && !each.lacks_ptx();
    if (kin == kinship::unknown && in_finding.count(&each) == 0 && !is_unused) return false;
    uploaded += any(each.writers, is_host) ? 1 : 0;
    is_proven &= kin == kinship::one_variable;
  }
  // Of several written copies that merely have one name, it is not known which was meant.
  return is_proven || uploaded <= 1;
}

std::string or_relink(const finding& what, const variable& of, const copy_list& involved) {
  const bool host_is_party = any(what.writers, is_host) || any(what.readers, is_host);
  if (!host_is_party || involved[0]->read_only || of.name == "*" || !name_fits_nothing_else(of, involved))
    return "";
  return "; or relink with $(cuconst link-flags --share " + shell_word(of.name) + ")";
}

std::string macro_line(const std::string& variable) { return "CUCONST_SHARE(" + own_name(variable) + ");"; }

// What must change before the macro can stand after the declaration.
std::string first_step(const variable& of, const copy_list& involved) {
  const auto is_declared_elsewhere = [&](const copy* each) {
    return kinship_of(*involved[0], *each) == kinship::unrelated;
  };
  if (any(involved, is_declared_elsewhere))
    return "declare it once, in a header that these files include, then ";
  if (of.name.find("(anonymous namespace)") != std::string::npos)
    return "move it out of the anonymous namespace, then ";
  if (involved[0]->has_anonymous_type) return "move its type out of the anonymous namespace, then ";
  return involved[0]->read_only ? "drop its const, then " : "";
}

// And what must change for the write to go through the library.
std::string last_step(const finding& what) {
  const std::string call =
      ", and write it with cudaMemcpyToSymbol(" + own_name(what.variable) + ", ...) itself, not ";
  if (is_written_by(what, host_route::device_address)) return call + "through its device address";
  const bool is_passed_on =
      is_written_by(what, host_route::wrapper) || is_written_by(what, host_route::unknown);
  return is_passed_on ? call + "through a wrapper or a pointer, and with no cast or template argument" : "";
}

std::string cure_for_host_writes(finding& what, const variable& of, const copy_list& involved) {
  const auto is_shared = [](const copy* each) { return each->is_shared(); };
  if (any(involved, is_shared)) {
    return "put " + macro_line(of.name) +
           " right after its declaration, in one header that all these files include, and nowhere else; then "
           "rebuild them all";
  }
  if (is_written_by(what, host_route::graph_node)) return std::string(rdc_cure);
  if (any(involved, [](const copy* each) { return each->was_extern; })) {
    return "build with -rdc=true" + or_relink(what, of, involved);
  }
  const std::string before = first_step(of, involved);
  const std::string after = last_step(what);
  what.one_line_cures = before.empty() && after.empty();
  return before + macro_cure(of.name) + after + or_relink(what, of, involved);
}

std::string cure_for(finding& what, const variable& of, const copy_list& involved) {
  if (involved[0]->is_in_function())
    return "make the function inline, and not static, and build with -rdc=true";
  std::string code_cure =
      "a device function's address means nothing in another file, so " + std::string(rdc_cure);
  if (any(involved, [](const copy* each) { return each->holds_code == answer::yes; })) return code_cure;
  if (any(involved, [](const copy* each) { return each->holds_code == answer::maybe; })) {
    return "it may point to a function, and " + code_cure;
  }
  if (!any(what.writers, is_kernel)) return cure_for_host_writes(what, of, involved);
  if (any(what.readers, is_kernel)) return std::string(rdc_cure);
  const bool can_be_shared =
      first_step(of, involved).empty() && !any(involved, [](const copy* each) { return each->was_extern; });
  return std::string(rdc_cure) + (can_be_shared ? or_reduce(of.name) : "") + or_relink(what, of, involved);
}

}  // namespace

std::string own_name(const std::string& variable) {
  const std::string name = variable.substr(variable.rfind(':', variable.find('<')) + 1);
  const bool is_plain = std::all_of(name.begin(), name.end(), [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_:<>,*- ").find(static_cast<char>(c)) != std::string_view::npos;
  });
  return is_plain && !name.empty() ? name : "NAME";
}

void advise(finding& what, const variable& of, const copy_list& involved) {
  const auto is_unproven = [&](const copy* each) {
    return each != involved[0] && kinship_of(*involved[0], *each) != kinship::one_variable;
  };
  // Files that each upload their own copy may mean them to differ.
  const auto is_uploaded = [](const copy* each) { return any(each->writers, is_host); };
  const bool may_be_two = (what.severity == severity::warning && any(involved, is_unproven)) ||
                          std::count_if(involved.begin(), involved.end(), is_uploaded) > 1;
  what.fix = (may_be_two ? "if the copies are meant to be one, " : "") + cure_for(what, of, involved);
}

std::string macro_cure(const std::string& variable) {
  return "add " + macro_line(variable) +
         " after its declaration, include <cuconst/declare.hpp>, and build with cuconst.cpp";
}

std::string or_reduce(const std::string& variable) {
  return "; or share it with " + macro_line(variable) + " and read it with cuconst::reduce";
}

std::string bypass_cure(const std::string& variable, const party& writer) {
  const std::string name = own_name(variable);
  if (writer.route == host_route::graph_node) {
    return "capture cudaMemcpyToSymbolAsync(" + name +
           ", ...) into the graph, in place of adding the node by hand";
  }
  const std::string cure =
      "write it with cuconst::set(" + name + ", ...), or with cudaMemcpyToSymbol(" + name + ", ...) itself";
  if (writer.route == host_route::device_address) return cure + ", not through its device address";
  return cure +
         ", not through a const void* and with no template argument, in a file that includes "
         "<cuconst/declare.hpp> first and does not define CUCONST_NO_OVERLOADS";
}

}  // namespace cuconst::tool
