// Linking the library statically into two images gives a process two registries, and a write through one
// would miss the other's copies. They may share no symbol, so each leaves an ELF note for the others to find.
#pragma once

namespace cuconst::registry {

// Marks this instance of the library as in use. If another is too, says so on standard error and marks both.
void look_for_rivals();

// Null while this instance is alone, and otherwise the cause and the way out.
const char* rivalry();

}  // namespace cuconst::registry
