// The last line of a finding says how to make the copies one. Following any part of it must neither hide the
// fault nor make a new one. Users paste from it, so every name in it is plain C++ or quoted for the shell.
#pragma once

#include <string>
#include <vector>

#include "tool/rules/finding.hpp"

namespace cuconst::tool {

inline constexpr std::string_view rdc_cure =
    "make it one variable: declare it extern, define it in one file and build with -rdc=true";

// The first thing that keeps one line, CUCONST_SHARE after the declaration, from being the whole cure.
enum class hindrance {
  none,
  static_of_function,
  function_pointer,
  possible_function_pointer,
  written_by_kernel,           // and the kernels of several files use it
  possibly_written_by_kernel,  // the host hands on the address of a __device__ variable
  partly_shared,               // some of the files have the macro already
  extern_without_rdc,
  other_edits,  // the macro is the cure, once the declaration has been changed
};

// The one judge of whether sharing cures a variable, for `check`, `run` and `fix`. `involved` are the copies
// that should have been one, starting with one that is read, and point into `of`.
hindrance hindrance_to_sharing(const variable& of, const copy_list& involved,
                               const std::vector<party>& writers);

// Whether the extern copies come from one header, and at most one file has the definition. Then `static` in
// place of `extern` makes it a variable like any other.
bool can_drop_extern(const variable& of);

// The two signs that the copies of one declaration may differ on purpose, so that sharing could change what a
// right program prints. The first: the host may write several of them.
bool has_several_uploads(const copy_list& copies);
// The second: one file writes its copy and uses it, while another may read the initial value. That is a
// default if the declaration gives one.
bool overrides_own_copy(const copy_list& copies);

// Puts that judge's answer into `one_line_cures`, `fix_cures` and `fix`, for a finding that has its severity,
// writers and readers.
void advise(finding& what, const variable& of, const copy_list& involved);

// The one line, and whatever of the #include and the build the files of these copies still lack.
std::string macro_cure(const std::string& variable, const copy_list& involved = {});

// `rdc_cure`, without the flag if these copies have it.
std::string rdc_cure_for(const copy_list& involved);

// `use` is a call of the library. It stands alone for a shared variable; for any other, what sharing it takes
// comes first.
std::string once_shared(const std::string& variable, const copy& subject, const std::string& use);

// To follow `rdc_cure`, for a variable that kernels write and only the host reads.
std::string or_reduce(const std::string& variable);

// For a file that writes a shared variable, and is not linked with cuconst.
std::string bypass_cure(const std::string& file);

// A variable's name as code in its own namespace spells it.
std::string own_name(const std::string& variable);

}  // namespace cuconst::tool
