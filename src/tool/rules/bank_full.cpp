// The rule `bank-full`. A file that fills a bank of its own does so on purpose, and nvcc says when it is too
// much. A shared bank fills up by itself as files are added, and then the device linker may crash instead of
// saying so.
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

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

}  // namespace

rule bank_full_rule() {
  rule result{"bank-full",
              "The -rdc files together use nearly all of their 64 KB of constant memory, or more."};
  result.judge_bank = find_full_bank;
  return result;
}

}  // namespace cuconst::tool
