// There are three cures. The macro joins the copies of one declaration, and the relink all those of one name,
// both for any write by the host. With -rdc there is only one copy, which cures everything, but changes the
// build.
#include "tool/rules/advice.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "tool/rules/kinship.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

constexpr const char* build_flags = "-I cuconst/include cuconst/cuconst.cpp -optf cuconst/link.flags";

bool is_lent_address(const party& who) { return !who.certain && who.route == host_route::device_address; }

// Whether a kernel may get the device address. One that is kept, and then copied to, is taken to be for that.
bool hands_on_address(const std::vector<party>& writers) {
  const bool is_copied_to =
      any(writers, [](const party& who) { return who.certain && who.route == host_route::device_address; });
  return any(writers,
             [&](const party& who) { return is_lent_address(who) && !(who.keeps_address && is_copied_to); });
}

bool is_unregistered(const copy* each) { return each->storage == storage_kind::unregistered; }
bool has_library(const copy* each) { return each->has_library; }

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
  const bool is_done = all(involved, std::mem_fn(&copy::is_shared_by_repair));
  if (!host_is_party || is_done || any(involved, is_unregistered) || involved[0]->read_only ||
      of.name == "*" || !name_fits_nothing_else(of, involved))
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

// CUDA's reads of a shared variable find the copy that kernels changed, if there is just one. No other
// file's kernel sees that change.
bool is_used_by_kernels_of_one_file(const variable& of, const copy& model) {
  const auto is_used = [&](const copy& each) {
    const bool is_related = &each == &model || kinship_of(model, each) != kinship::unrelated;
    return is_related && (any(each.writers, is_kernel) || any(each.readers, is_kernel) || each.is_open());
  };
  return count_if(of.copies, is_used) == 1;
}

std::string cure_for_kernel_writes(const finding& what, const variable& of, const copy_list& involved) {
  if (any(what.readers, is_kernel)) return rdc_cure_for(involved);
  const bool can_be_shared =
      first_step(of, involved).empty() && !any(involved, [](const copy* each) { return each->was_extern; });
  return rdc_cure_for(involved) + (can_be_shared ? or_reduce(of.name) : "") + or_relink(what, of, involved);
}

std::string cure_for(hindrance in_the_way, const finding& what, const variable& of,
                     const copy_list& involved) {
  constexpr const char* address_is_local = "a device function's address means nothing in another file, so ";
  switch (in_the_way) {
    case hindrance::static_of_function:
      return "make the function inline, and not static, and build with -rdc=true";
    case hindrance::function_pointer:
      return address_is_local + rdc_cure_for(involved);
    case hindrance::possible_function_pointer:
      return "it may point to a function, and " + (address_is_local + rdc_cure_for(involved));
    case hindrance::written_by_kernel:
      return cure_for_kernel_writes(what, of, involved);
    case hindrance::possibly_written_by_kernel:
      return "if a kernel writes through its address, " + rdc_cure_for(involved) +
             "; if only the host does, " + first_step(of, involved) + macro_cure(of.name, involved);
    case hindrance::partly_shared:
      return "put " + macro_line(of.name) +
             " right after its declaration, in one header that all these files include, and nowhere else; "
             "then rebuild them all" +
             (all(involved, has_library) ? "" : ", and link each executable and library with link.flags");
    case hindrance::extern_without_rdc:
      return "build with -rdc=true" + or_relink(what, of, involved);
    case hindrance::other_edits:
    case hindrance::none:
      break;
  }
  return first_step(of, involved) + macro_cure(of.name, involved) + or_relink(what, of, involved);
}

bool is_cured_with_static(hindrance in_the_way, const finding& what, const variable& of,
                          const copy_list& involved) {
  if (in_the_way != hindrance::extern_without_rdc || !can_drop_extern(of)) return false;
  // A table that nothing writes needs no macro, only its values in the header.
  return what.writers.empty() || first_step(of, involved).empty();
}

bool may_be_read(const copy& each) {
  return any(each.readers, [](const party& who) { return !who.idle; }) || each.is_open() ||
         (each.lacks_ptx() && each.has_kernels) || hands_on_address(each.writers) || each.is_pointed_to;
}

}  // namespace

bool can_drop_extern(const variable& of) {
  const copy* model = find_if(of.copies, [](const copy& each) { return each.was_extern; });
  if (model == nullptr || base_name(model->declaration.file) == model->source) return false;
  const copy* definition = find_if(of.copies, [](const copy& each) { return !each.was_extern; });
  return all(of.copies, [&](const copy& each) {
    return each.size == model->size && each.constant == model->constant && !each.is_device_linked() &&
           each.declaration == (each.was_extern ? model : definition)->declaration &&
           (each.was_extern || base_name(each.declaration.file) == each.source);
  });
}

bool has_several_uploads(const copy_list& copies) {
  return count_if(copies, [](const copy* each) { return any(each->writers, is_host); }) > 1;
}

bool overrides_own_copy(const copy_list& copies) {
  // What a kernel writes is its file's own result only if the host reads it there.
  const auto writes_and_uses = [](const copy* each) {
    if (any(each->writers, is_host)) return may_be_read(*each);
    return any(each->writers, is_certain) && any(each->readers, is_host);
  };
  const auto keeps_its_value = [](const copy* each) {
    return !any(each->writers, is_host) && !any(each->writers, is_certain) && may_be_read(*each);
  };
  // To declare it extern is to ask for one variable.
  return !any(copies, std::mem_fn(&copy::was_extern)) && any(copies, writes_and_uses) &&
         any(copies, keeps_its_value);
}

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
  const bool has_extern = any(involved, [](const copy* each) { return each->was_extern; });
  if (any(writers, is_kernel) && (has_extern || !is_used_by_kernels_of_one_file(of, *involved[0])))
    return hindrance::written_by_kernel;
  if (any(involved, [](const copy* each) { return each->is_shared(); })) return hindrance::partly_shared;
  if (has_extern) return hindrance::extern_without_rdc;
  if (!involved[0]->constant && hands_on_address(writers)) return hindrance::possibly_written_by_kernel;
  return first_step(of, involved).empty() ? hindrance::none : hindrance::other_edits;
}

void advise(finding& what, const variable& of, const copy_list& involved) {
  const auto is_unproven = [&](const copy* each) {
    return each != involved[0] && kinship_of(*involved[0], *each) != kinship::one_variable;
  };
  const bool may_be_two = (what.severity == severity::warning && any(involved, is_unproven)) ||
                          has_several_uploads(involved) ||
                          (involved[0]->initial != 0 && overrides_own_copy(involved));
  const hindrance in_the_way = hindrance_to_sharing(of, involved, what.writers);
  what.one_line_cures = in_the_way == hindrance::none;
  what.fix_cures = what.one_line_cures || is_cured_with_static(in_the_way, what, of, involved);
  what.fix =
      (may_be_two ? "if the copies are meant to be one, " : "") + cure_for(in_the_way, what, of, involved);
}

std::string macro_cure(const std::string& variable, const copy_list& involved) {
  std::vector<std::string> steps{"add " + macro_line(variable) + " after its declaration"};
  const bool is_known = !involved.empty();
  if (!is_known || !all(involved, std::mem_fn(&copy::header_has_macro)))
    steps.emplace_back("include <cuconst/declare.hpp>");
  if (!is_known || !all(involved, has_library)) steps.push_back(std::string("build with ") + build_flags);
  std::string text = steps[0];
  for (std::size_t at = 1; at < steps.size(); ++at)
    text += (at + 1 == steps.size() ? ", and " : ", ") + steps[at];
  return text;
}

std::string rdc_cure_for(const copy_list& involved) {
  if (!all(involved, std::mem_fn(&copy::is_device_linked))) return std::string(rdc_cure);
  const auto is_linked_apart = [&](const copy* each) {
    return !each->is_loose && each->binary != involved[0]->binary;
  };
  return "make it one variable: declare it extern and define it in one file" +
         std::string(any(involved, is_linked_apart) ? ", and put all the files that use it in one device link"
                                                    : "");
}

std::string once_shared(const std::string& variable, const copy& subject, const std::string& use) {
  if (subject.by_macro.at.line != 0) return use;
  const tool::variable alone{variable, {subject}};
  const copy_list involved{alone.copies.data()};
  return use + "; for that, " + first_step(alone, involved) + macro_cure(variable, involved);
}

std::string or_reduce(const std::string& variable) {
  return "; or share it with " + macro_line(variable) + " and read it with cuconst::reduce";
}

std::string bypass_cure(const std::string& file) {
  return "link " + std::string(base_name(file)) + " with " + build_flags +
         "; or make the write from a file that is linked so";
}

}  // namespace cuconst::tool
