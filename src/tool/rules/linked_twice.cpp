// The rule `linked-twice`: one -rdc object is in two files of a program. facts/repeated_objects.cpp tells
// what goes wrong. Sharing is no cure, because a module that is never registered cannot be written.
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

std::optional<finding> find_linked_twice(const repeated_object& object) {
  std::vector<std::string> files;
  files.reserve(object.binaries.size());
  for (const std::string& each : object.binaries) files.emplace_back(short_name(each));
  finding result;
  result.binary = object.served_by;
  result.message = object.source + " was built with -rdc and is linked into " + listed(files) + ", so " +
                   std::string(short_name(object.served_by)) + " registers it twice";
  if (!object.stranded) {
    result.details.emplace_back(
        "other device code may then never be registered, which depends on the link order");
  } else {
    const party& first = *object.stranded;
    result.severity = severity::error;
    result.message +=
        " and the device code of " + std::string(short_name(first.binary)) + " is never registered";
    result.details.push_back("every launch of " + abridged(first.kernel) + " in " + first.source + " fails");
  }
  result.fix =
      "link that object into only one of them; in CMake, link its object or static library as PRIVATE, "
      "and to one target";
  return result;
}

}  // namespace

rule linked_twice_rule() {
  rule result{"linked-twice",
              "One -rdc object is in two files of a program, so device code goes unregistered."};
  result.judge_object = find_linked_twice;
  return result;
}

}  // namespace cuconst::tool
