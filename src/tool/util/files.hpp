// Paths, temporary files, and replacing a file in one step.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>
#include <system_error>

namespace cuconst::tool {

// Equal for all the paths to one file, which need not exist.
std::string identity_of(const std::string& path);

// Where temporary files go, as a whole path. It need not exist.
std::string temporary_root();

// Writes a draft beside the file and renames that, so no reader and no crash sees half of the text. The draft
// is made with `mode`, less the umask. `finish` gets its descriptor before the renaming, and may fail by
// setting errno and returning false.
std::error_code replace_file(const std::string& path, std::string_view text, mode_t mode,
                             const std::function<bool(int)>& finish = {});

}  // namespace cuconst::tool
