// The parts of a finding that several rules fill in alike.
#include "tool/rules/finding.hpp"

#include "tool/rules/advice.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {

finding finding_about(const std::string& variable, const copy& subject, severity level) {
  finding result;
  result.severity = level;
  result.variable = variable;
  result.declaration = shown_declaration(subject);
  result.binary = subject.binary;
  return result;
}

finding finding_about(const outdated_read& read, const std::string& what_happened, const verdict& weight) {
  finding result = finding_about(read.variable, read.outdated, weight.level);
  result.message = read.reader.kernel + " reads a copy of '" + read.variable + "' that " + what_happened;
  result.writers = {read.writer};
  result.readers = {read.reader};
  if (!read.difference.read.empty()) result.difference = read.difference;
  result.field = read.field;
  if (read.field) {
    result.details.push_back(read.field->name + " is " + read.field->read + " here and " +
                             read.field->written + " in " + read.newer.source);
  }
  if (!weight.doubt.empty()) result.details.emplace_back(weight.doubt);
  if (!read.writer.unwrapped_file.empty()) {
    result.details.push_back("the variable is shared, but that write was made by " +
                             std::string(base_name(read.writer.unwrapped_file)) +
                             ", which is not linked with cuconst");
    result.fix = bypass_cure(read.writer.unwrapped_file);
    return result;
  }
  variable all{read.variable, {read.outdated, read.newer}};
  all.copies.insert(all.copies.end(), read.namesakes.begin(), read.namesakes.end());
  advise(result, all, {&all.copies[0], &all.copies[1]});
  return result;
}

finding finding_about(const endangered_read& read, severity level, const std::string& read_as,
                      const std::string& written_as) {
  finding result = finding_about(read.variable, read.subject, level);
  result.writers = {read.writer};
  if (is_kernel(read.reader)) result.readers = {read.reader};
  result.difference = read.difference;
  result.field = read.field;
  result.details_have_values = true;
  if (!read.difference) return result;
  const auto spelled = [](const std::vector<std::uint8_t>& bytes) {
    return hexadecimal(std::string(bytes.begin(), bytes.end()), " ");
  };
  const field_difference shown = read.field.value_or(
      field_difference{"byte " + std::to_string(read.difference->offset) + " on",
                       spelled(read.difference->read), spelled(read.difference->written)});
  result.details.push_back((read.field ? shown.name + " is " : "from " + shown.name + ", it has ") +
                           shown.read + " " + read_as + ", and " + shown.written + " " + written_as);
  return result;
}

std::string line_or(const party& call, const std::string& otherwise) {
  if (call.at.file.empty()) return otherwise;
  return std::string(base_name(call.at.file)) + ":" + std::to_string(call.at.line);
}

void doubt_calls_through_pointers(finding& what) {
  bool is_in_doubt = false;
  for (std::vector<party>* parties : {&what.writers, &what.readers}) {
    is_in_doubt |= any(*parties, is_certain) && !any(*parties, is_proven);
    for (party& who : *parties) who.certain = is_proven(who);
  }
  if (!is_in_doubt) return;
  what.severity = severity::warning;
  what.details.emplace_back(
      "only a function whose address is taken uses it there, and the kernel may never call that one");
}

}  // namespace cuconst::tool
