set(device_readers cubin.cpp device_code.cpp elf.cpp fatbin.cpp mapped_file.cpp ptx.cpp ptx_flow.cpp)
set(host_readers
  address_flow.cpp archive.cpp code_scan.cpp debug_file.cpp debug_info.cpp functions.cpp host_code.cpp image.cpp
  input.cpp libraries.cpp machine.cpp object_link.cpp reachability.cpp registration.cpp runtime_calls.cpp
  shadow_uses.cpp x86.cpp)

add_library(cuconst_binary STATIC ${device_readers} ${host_readers})
cuconst_own_target(cuconst_binary)
target_link_libraries(cuconst_binary PRIVATE
  cuconst_dependency::dw cuconst_dependency::elf cuconst_dependency::lz4 cuconst_dependency::zstd
  cuconst_dependency::zydis cuconst_dependency::zycore)

# Standard headers are most of the cost of compiling. There are two units so that the observer can link just the first.
set_target_properties(cuconst_binary PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${device_readers} PROPERTIES UNITY_GROUP device)
set_source_files_properties(${host_readers} PROPERTIES UNITY_GROUP host)
