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

bool is_written_by(const std::vector<party>& writers, host_route route) {
  return any(writers, [&](const party& who) { return is_host(who) && who.route == route; });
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
std::string last_step(const variable& of, const std::vector<party>& writers) {
  const std::string call =
      ", and write it with cudaMemcpyToSymbol(" + own_name(of.name) + ", ...) itself, not ";
  if (is_written_by(writers, host_route::device_address)) return call + "through its device address";
  const bool is_passed_on =
      is_written_by(writers, host_route::wrapper) || is_written_by(writers, host_route::unknown);
  return is_passed_on ? call + "through a wrapper or a pointer, and with no cast or template argument" : "";
}

std::string cure_for_kernel_writes(const finding& what, const variable& of, const copy_list& involved) {
  if (any(what.readers, is_kernel)) return std::string(rdc_cure);
  const bool can_be_shared =
      first_step(of, involved).empty() && !any(involved, [](const copy* each) { return each->was_extern; });
  return std::string(rdc_cure) + (can_be_shared ? or_reduce(of.name) : "") + or_relink(what, of, involved);
}

std::string cure_for(hindrance in_the_way, const finding& what, const variable& of,
                     const copy_list& involved) {
  constexpr const char* address_is_local = "a device function's address means nothing in another file, so ";
  switch (in_the_way) {
    case hindrance::static_of_function:
      return "make the function inline, and not static, and build with -rdc=true";
    case hindrance::function_pointer:
      return address_is_local + std::string(rdc_cure);
    case hindrance::possible_function_pointer:
      return "it may point to a function, and " + (address_is_local + std::string(rdc_cure));
    case hindrance::written_by_kernel:
      return cure_for_kernel_writes(what, of, involved);
    case hindrance::partly_shared:
      return "put " + macro_line(of.name) +
             " right after its declaration, in one header that all these files include, and nowhere else; "
             "then "
             "rebuild them all";
    case hindrance::written_by_graph_node:
      return std::string(rdc_cure);
    case hindrance::extern_without_rdc:
      return "build with -rdc=true" + or_relink(what, of, involved);
    case hindrance::other_edits:
    case hindrance::none:
      break;
  }
  return first_step(of, involved) + macro_cure(of.name) + last_step(of, what.writers) +
         or_relink(what, of, involved);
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

hindrance hindrance_to_sharing(const variable& of, const copy_list& involved,
                               const std::vector<party>& writers) {
  const auto one_holds_code = [&](answer given) {
    return any(involved, [&](const copy* each) { return each->holds_code == given; });
  };
  if (involved[0]->is_in_function()) return hindrance::static_of_function;
  if (one_holds_code(answer::yes)) return hindrance::function_pointer;
  if (one_holds_code(answer::maybe)) return hindrance::possible_function_pointer;
  if (any(writers, is_kernel)) return hindrance::written_by_kernel;
  if (any(involved, [](const copy* each) { return each->is_shared(); })) return hindrance::partly_shared;
  if (is_written_by(writers, host_route::graph_node)) return hindrance::written_by_graph_node;
  if (any(involved, [](const copy* each) { return each->was_extern; })) return hindrance::extern_without_rdc;
  const bool needs_more = !first_step(of, involved).empty() || !last_step(of, writers).empty();
  return needs_more ? hindrance::other_edits : hindrance::none;
}

void advise(finding& what, const variable& of, const copy_list& involved) {
  const auto is_unproven = [&](const copy* each) {
    return each != involved[0] && kinship_of(*involved[0], *each) != kinship::one_variable;
  };
  // Files that each upload their own copy may mean them to differ.
  const auto is_uploaded = [](const copy* each) { return any(each->writers, is_host); };
  const bool may_be_two = (what.severity == severity::warning && any(involved, is_unproven)) ||
                          count_if(involved, is_uploaded) > 1;
  const hindrance in_the_way = hindrance_to_sharing(of, involved, what.writers);
  what.one_line_cures = in_the_way == hindrance::none;
  what.fix =
      (may_be_two ? "if the copies are meant to be one, " : "") + cure_for(in_the_way, what, of, involved);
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
