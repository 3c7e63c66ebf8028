# What the repair asks of the linker, beyond link.flags. The CMake target and `cuconst link-flags` both take it from here.

set(CUCONST_HOOKS __cudaRegisterFatBinary __cudaRegisterFunction __cudaRegisterVar __cudaRegisterFatBinaryEnd
  __cudaUnregisterFatBinary)

# Room for the names to share, in words of eight bytes.
set(CUCONST_NAME_WORDS 1024)
