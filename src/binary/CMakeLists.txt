add_library(cuconst_binary STATIC
  address_flow.cpp
  archive.cpp
  code_scan.cpp
  cubin.cpp
  debug_file.cpp
  debug_info.cpp
  device_code.cpp
  elf.cpp
  fatbin.cpp
  functions.cpp
  host_code.cpp
  image.cpp
  input.cpp
  libraries.cpp
  machine.cpp
  mapped_file.cpp
  object_link.cpp
  ptx.cpp
  ptx_flow.cpp
  reachability.cpp
  registration.cpp
  runtime_calls.cpp
  shadow_uses.cpp
  x86.cpp)
cuconst_own_target(cuconst_binary)
target_link_libraries(cuconst_binary PRIVATE
  cuconst_dependency::dw cuconst_dependency::elf cuconst_dependency::lz4 cuconst_dependency::zstd
  cuconst_dependency::zydis cuconst_dependency::zycore)
