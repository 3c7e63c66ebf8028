# Finds the libraries that the cuconst command is built from. It never fails: what is missing is left in
# tool_lacks, as text for a message. Plain searches are used because the distributions disagree about which of
# these libraries come with CMake or pkg-config files.

set(cuconst_missing_packages "")

# Defines cuconst_dependency::NAME from a header and, unless the package is header-only, a library.
function(cuconst_find_dependency name package header)
  set(library "${ARGN}")
  find_path(CUCONST_${name}_INCLUDE_DIR "${header}")
  if(library)
    find_library(CUCONST_${name}_LIBRARY "${library}")
  endif()
  mark_as_advanced(CUCONST_${name}_INCLUDE_DIR CUCONST_${name}_LIBRARY)
  if(NOT CUCONST_${name}_INCLUDE_DIR OR (library AND NOT CUCONST_${name}_LIBRARY))
    set(cuconst_missing_packages ${cuconst_missing_packages} ${package} PARENT_SCOPE)
  elseif(NOT TARGET cuconst_dependency::${name})
    add_library(cuconst_dependency::${name} INTERFACE IMPORTED)
    target_include_directories(cuconst_dependency::${name} INTERFACE "${CUCONST_${name}_INCLUDE_DIR}")
    if(library)
      target_link_libraries(cuconst_dependency::${name} INTERFACE "${CUCONST_${name}_LIBRARY}")
    endif()
  endif()
endfunction()

cuconst_find_dependency(elf libelf-dev gelf.h elf)
cuconst_find_dependency(dw libdw-dev elfutils/libdw.h dw)
# Zydis 3 has another interface, and lacks this header.
cuconst_find_dependency(zydis libzydis-dev Zydis/Disassembler.h Zydis)
cuconst_find_dependency(zycore libzycore-dev Zycore/Types.h)
cuconst_find_dependency(zstd libzstd-dev zstd.h zstd)
cuconst_find_dependency(lz4 liblz4-dev lz4.h lz4)
cuconst_find_dependency(zip libzip-dev zip.h zip)
cuconst_find_dependency(zlib zlib1g-dev zlib.h z)
cuconst_find_dependency(cli11 libcli11-dev CLI/CLI.hpp)
cuconst_find_dependency(json nlohmann-json3-dev nlohmann/json.hpp)

set(tool_lacks "")
if(cuconst_missing_packages)
  list(JOIN cuconst_missing_packages " " tool_lacks)
  set(tool_lacks "these Debian or Ubuntu packages, or their like: ${tool_lacks}")
endif()
