// The rules of `cuconst check` that need no file of their own: unbacked, mismatch, unwritten and bank-full.
#include <map>

#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

using copy_groups = std::map<std::pair<std::string_view, int>, std::vector<const copy*>>;

template <class Test>
copy_groups by_declaration(const variable& of, Test wanted) {
  copy_groups groups;
  for (const copy& each : of.copies) {
    if (wanted(each)) groups[{shown_declaration(each).file, shown_declaration(each).line}].push_back(&each);
  }
  return groups;
}

}  // namespace

void find_unbacked(const variable& of, judgement& so_far) {
  const auto is_lost = [](const copy& each) {
    return !each.is_backed() && (any(each.readers, is_certain) || any(each.writers, is_certain));
  };
  for (const auto& [declaration, copies] : by_declaration(of, is_lost)) {
    finding result = finding_about(of.name, *copies[0], severity::error);
    result.message = "'" + of.name +
                     "' lies outside its section after the device link, "
                     "so kernels read zeros and writes fail";
    for (const copy* each : copies) {
      append_if(result.writers, each->writers, is_certain);
      append_if(result.readers, each->readers, is_certain);
    }
    result.fix = "link with -Xnvlink --ignore-host-info";
    so_far.findings.push_back(result);
  }
}

// A size that a macro sets for each file is harmless while each file writes its own copy.
void find_mismatches(const variable& of, judgement& so_far) {
  const auto is_from_header = [](const copy& each) {
    const place& declared = shown_declaration(each);
    return !declared.file.empty() && base_name(declared.file) != each.source;
  };
  const auto is_only_read = [](const copy* each) {
    return is_never_written(*each) && any(each->readers, is_certain);
  };
  for (const auto& [declaration, copies] : by_declaration(of, is_from_header)) {
    std::map<std::uint64_t, std::vector<std::string>> sources;
    std::set<std::uint64_t> written_sizes;
    for (const copy* each : copies) {
      sources[each->size].push_back(each->source);
      if (any(each->writers, is_certain)) written_sizes.insert(each->size);
    }
    if (sources.size() < 2) continue;
    finding result = finding_about(of.name, *copies[0], severity::warning);
    result.message = "the copies of '" + of.name + "' differ in size";
    for (const auto& [size, files] : sources)
      result.details.push_back(counted(size, "byte") + " in " + listed(files));
    for (const copy* each : copies) {
      append_if(result.writers, each->writers, is_certain);
      append_if(result.readers, each->readers, is_certain);
      const bool another_size_is_written = written_sizes.size() > written_sizes.count(each->size);
      // The library refuses every write to copies that it joins and that differ in size.
      const bool is_refused =
          each->by_macro.is_written && each->size != copies[0]->size && are_joined(*each, *copies[0]);
      if (!is_refused && (!is_only_read(each) || !another_size_is_written)) continue;
      result.severity = severity::error;
      so_far.reported.insert(each);
    }
    result.fix = "build every file from the same header with the same macros";
    if (!any(copies, [](const copy* each) { return each->by_macro.is_written; }))
      doubt_calls_through_pointers(result);
    so_far.findings.push_back(result);
  }
}

void find_unwritten(const variable& of, judgement& so_far) {
  // The library and the repair also find a variable by its name as a string, which leaves no trace of a
  // write.
  const auto is_empty = [&](const copy& each) {
    return each.constant && !each.read_only && each.initial == 0 && is_never_written(each) &&
           each.has_storage() && !each.is_repaired() && so_far.reported.count(&each) == 0;
  };
  const auto is_read_empty = [&](const copy& each) {
    return is_empty(each) && !each.is_shared() && any(each.readers, is_certain_kernel);
  };
  for (const auto& [declaration, copies] : by_declaration(of, is_read_empty)) {
    finding result = finding_about(of.name, *copies[0], severity::warning);
    result.message = "a kernel reads '" + of.name + "', which is all zeros and which nothing writes";
    for (const copy* each : copies) append_if(result.readers, each->readers, is_certain_kernel);
    result.fix =
        "write it with cudaMemcpyToSymbol, passing the variable itself and not its name, "
        "or give it an initial value";
    doubt_calls_through_pointers(result);
    so_far.findings.push_back(result);
  }
  if (!so_far.is_empty() || any(of.copies, [](const copy& each) { return !each.writers.empty(); })) return;
  const auto is_live = [](const party& who) { return is_kernel(who) && !who.idle; };
  const auto may_be_read = [&](const copy& each) {
    const bool hides_reads = each.lacks_ptx() && each.has_kernels && each.readers.empty();
    return is_empty(each) && (hides_reads || any(each.readers, is_live));
  };
  const auto found = std::find_if(of.copies.begin(), of.copies.end(), may_be_read);
  if (found == of.copies.end() || of.is_named_in_string) return;
  if (found->is_shared()) {
    so_far.gaps.push_back({&gaps::no_write_seen, "no verdict on ",
                           ": it is shared and all zeros, and no write to it was seen, which is right only "
                           "if it is written by its name or by a file that was not checked"});
  } else if (found->lacks_ptx()) {
    so_far.gaps.push_back({&gaps::no_ptx, "without PTX it does not show whether a kernel reads ",
                           ", which is all zeros and which nothing writes"});
  }
}

// A file that fills a bank of its own does so on purpose, and nvcc says when it is too much. A shared bank
// fills up by itself as files are added, and then the device linker may crash instead of saying so.
std::optional<finding> find_full_bank(const bank& of) {
  const bool is_shared = of.kind == bank::form::device_link || of.kind == bank::form::awaited_link;
  const bool one_file_fills_it = !of.shares.empty() && of.shares[0].first > bank_capacity * 3 / 4;
  const bool overflows = of.bytes > bank_capacity;
  if (!is_shared || of.bytes <= bank_capacity * 9 / 10 || (one_file_fills_it && !overflows))
    return std::nullopt;
  finding result;
  result.severity = of.sure_bytes > bank_capacity ? severity::error : severity::warning;
  result.variable = of.largest_variable;
  result.binary = of.binary;
  result.message = of.source + (of.kind == bank::form::awaited_link ? " use " : " uses ") +
                   std::to_string(of.bytes) + " of the " + std::to_string(bank_capacity) +
                   " bytes of constant memory";
  if (overflows) result.message += ", so the device linker will fail or crash";
  std::vector<std::string> shares;
  shares.reserve(of.shares.size());
  for (const auto& [bytes, source] : of.shares) shares.push_back(std::to_string(bytes) + " in " + source);
  if (!shares.empty()) result.details.push_back(listed(shares));
  result.details.push_back("the largest variable is '" + of.largest_variable + "', with " +
                           counted(of.largest_size, "byte"));
  if (overflows && result.severity == severity::warning)
    result.details.emplace_back("the link may leave out some members of the archives");
  result.fix =
      "move a large table to __device__ memory or, if a header has it, declare it extern and define it in "
      "one file";
  return result;
}

}  // namespace cuconst::tool
