// What gets no verdict is one of two things. Input that should have had one is *unjudged*: that is a sentence
// which says why, and a report with one is never clean.
//
// A *gap* is a part of a program that was skipped or only partly judged. It is no finding and leaves the exit
// status alone, but a report explains each in a note, and counts them by cause in its summary.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cuconst::tool {

struct gap_cause {
  std::string_view key;  // in JSON
  std::string_view unit;
  std::string_view units;
  std::string_view words;  // in the summary: "2 variables (no PTX)"
};

namespace gaps {

// clang-format off
inline constexpr gap_cause
  no_ptx             {"no_ptx",             "variable", "variables", "no PTX"},
  old_architecture   {"old_architecture",   "variable", "variables", "an old architecture"},
  exported           {"exported",           "variable", "variables", "exported under -rdc"},
  dropped_by_clang   {"dropped_by_clang",   "variable", "variables", "clang may have dropped copies"},
  no_debug           {"no_debug",           "variable", "variables", "no debug information"},
  lent_address       {"lent_address",       "variable", "variables", "its device address is handed on"},
  unseen_reduce      {"unseen_reduce",      "variable", "variables", "the host may be folding its copies"},
  kernel_updates     {"kernel_updates",     "variable", "variables", "kernels change their own file's copy"},
  host_reads_one     {"host_reads_one",     "variable", "variables", "the host reads one copy of several"},
  no_write_seen      {"no_write_seen",      "variable", "variables", "shared, but no write was seen"},
  lost_address       {"lost_address",       "variable", "variables", "its address goes out of sight"},
  managed            {"managed",            "variable", "variables", "managed memory"},
  uncalled_upload    {"uncalled_upload",    "variable", "variables", "nothing calls its upload"},
  missing_header     {"missing_header",     "variable", "variables", "headers that could not be compared"},
  unseen_writes      {"unseen_writes",      "variable", "variables", "writes whose bytes were not seen"},
  unseen_order       {"unseen_order",       "variable", "variables", "ordered through memory or a semaphore"},
  conditional_nodes  {"conditional_nodes",  "replay",   "replays",   "of a conditional graph node"},
  function_statics   {"function_statics",   "module",   "modules",   "statics in device functions"},
  unknown_code       {"unknown_code",       "module",   "modules",   "device code of an unknown kind"},
  missing_library    {"missing_library",    "library",  "libraries", "not found"},
  unreadable_library {"unreadable_library", "library",  "libraries", "could not be read"},
  lone_library       {"lone_library",       "library",  "libraries", "judged without a program"},
  unlinked_code      {"unlinked_code",      "file",     "files",     "device code that is in no program"},
  unreadable_object  {"unreadable_object",  "file",     "files",     "objects could not be read"},
  unreadable_debug   {"unreadable_debug",   "file",     "files",     "debug information could not be read"},
  foreign_launches   {"foreign_launches",   "launch",   "launches",  "not the program's own kernels"};
// clang-format on

}  // namespace gaps

struct gap {
  const gap_cause* cause;
  std::uint64_t count;
  std::string note;
};

}  // namespace cuconst::tool
