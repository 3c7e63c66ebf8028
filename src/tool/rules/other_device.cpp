// The rule `other-device` of `cuconst run`: a constant was written on another device or in another context,
// but never where the kernel runs. The initial value may be meant there, so it is a warning.
#include "tool/rules/advice.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

std::optional<finding> find_write_to_other_device(const endangered_read& read) {
  const bool is_on_one_device = read.kind == hazard::form::other_context;
  if (!is_on_one_device && read.kind != hazard::form::other_device) return std::nullopt;
  const std::string here = is_on_one_device ? "in this context" : "on device " + std::to_string(read.device);
  const std::string there =
      is_on_one_device ? "in another context" : "on device " + std::to_string(read.written_device);
  finding result = finding_about(read, severity::warning, here, there);
  result.message = read.reader.kernel + " reads '" + read.variable + "', which was written " + there +
                   ", but never " + here;
  result.fix = std::string("write it once ") + (is_on_one_device ? "in each context" : "on each device") +
               ", with any pointers in it good there";
  if (read.is_loaded_by_hand) return result;
  // That call writes each device's primary context.
  result.fix += (is_on_one_device ? "; or, if each context is a device's primary one, " : "; or ") +
                once_shared(read.variable, read.subject,
                            "write them all with cuconst::set(" + own_name(read.variable) +
                                ", value, cuconst::all_devices), from <cuconst/cuconst.hpp>");
  return result;
}

}  // namespace

rule other_device_rule() {
  rule result{"other-device",
              "A kernel reads a constant that was written only on another device or in another context."};
  result.judge_hazard = find_write_to_other_device;
  return result;
}

}  // namespace cuconst::tool
