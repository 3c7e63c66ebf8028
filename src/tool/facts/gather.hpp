// Reads a program's files into facts. It works from the host side, which is cheap: most variables are cleared
// by their registrations and their host writers alone, and device code and DWARF are read only for the rest.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tool/facts/facts.hpp"

namespace cuconst::tool {

// Says whether a variable is worth a closer look. rules/suspicion.cpp has the one of `check`, and explains
// it.
using variable_filter = bool (*)(const variable&);
// No filter. It also brings every module's bank, and not just a shared one that is nearly full.
inline constexpr variable_filter everything = nullptr;

// Called again and again with a few words on what is being done.
using progress = std::function<void(const std::string&)>;

// The paths are files, folders and wheels. The files are one program, and inputs/sort_programs.hpp sorts the
// rest. What cannot be read is listed in `unjudged`. If it is the only input, this throws instead.
program_facts gather(const std::vector<std::string>& paths, variable_filter wanted,
                     const progress& report_progress);

class collection;
struct file_location;

// The same for one program. Its needed libraries are looked for in `nearby` first, if there is one.
program_facts gather_program(const std::vector<file_location>& named, const collection* nearby,
                             variable_filter wanted, const progress& report_progress);

// The note for files that have no device code.
std::string lack_of_cuda_in(const std::vector<std::string>& names);

}  // namespace cuconst::tool
