// The rule `graph-source` of `cuconst run`. A graph keeps the address of an upload's source, and not its
// bytes. That goes wrong if the source was a local of a function that has returned, or if it served two
// uploads.
#include "tool/rules/advice.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

std::optional<finding> find_bad_source(const endangered_read& read) {
  const bool is_dead = read.kind == hazard::form::dead_source;
  if (!is_dead && read.kind != hazard::form::reused_source) return std::nullopt;
  finding result = finding_about(read, is_dead ? severity::error : severity::warning, "at the replay",
                                 "when the upload was recorded");
  result.message =
      "a graph uploads '" + read.variable + "' from " +
      (is_dead ? "a stack frame that is gone" : "memory that was changed for a later upload of the capture");
  result.location = read.writer.at;
  if (read.other) result.writers.push_back(*read.other);
  if (!read.reader.at.file.empty())
    result.details.push_back("the graph is launched at " + line_or(read.reader, ""));
  result.fix = "give each upload a source of its own that lives as long as the graph";
  if (read.is_loaded_by_hand) return result;
  result.fix +=
      "; or " +
      once_shared(read.variable, read.subject,
                  "capture cuconst::set(" + own_name(read.variable) +
                      ", value, stream), from <cuconst/cuconst.hpp>, which keeps the value with the graph");
  return result;
}

}  // namespace

rule graph_source_rule() {
  rule result{"graph-source", "A graph uploads a variable from memory that no longer has the value."};
  result.judge_hazard = find_bad_source;
  return result;
}

}  // namespace cuconst::tool
