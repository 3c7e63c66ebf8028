add_library(cuconst_binary STATIC
  cubin.cpp
  debug_file.cpp
  debug_info.cpp
  device_code.cpp
  elf.cpp
  fatbin.cpp
  mapped_file.cpp
  ptx.cpp
  ptx_flow.cpp)
cuconst_own_target(cuconst_binary)
target_link_libraries(cuconst_binary PRIVATE
  cuconst_dependency::dw cuconst_dependency::elf cuconst_dependency::lz4 cuconst_dependency::zstd
  cuconst_dependency::zydis cuconst_dependency::zycore)
