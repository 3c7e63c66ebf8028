# The cuconst command and its observer. docs/contributing.md describes the folders; a new file in one of them
# needs no line here.

# Adds the files that match the patterns to a target, to be compiled as one unit. Standard headers are most of the
# cost of these small files. A file that is already in a unit stays there.
function(cuconst_tool_unit target unit)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  get_directory_property(taken CUCONST_SOURCES_IN_UNITS)
  list(REMOVE_ITEM sources ${taken})
  set_property(DIRECTORY APPEND PROPERTY CUCONST_SOURCES_IN_UNITS ${sources})
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# From bytes to what device code and host code do. The observer links only the first two units, and so needs
# none of libdw, libzip, zlib and Zydis.
add_library(cuconst_readers STATIC)
cuconst_own_target(cuconst_readers)
cuconst_tool_unit(cuconst_readers device util/text.cpp util/mapped_file.cpp elf/elf.cpp device/*.cpp)
cuconst_tool_unit(cuconst_readers journal run/journal.cpp)
cuconst_tool_unit(cuconst_readers files util/*.cpp elf/*.cpp inputs/*.cpp)
cuconst_tool_unit(cuconst_readers host host/*.cpp host/x86_64/*.cpp)
target_link_libraries(cuconst_readers PUBLIC cuconst_names PRIVATE
  cuconst_dependency::dw cuconst_dependency::elf cuconst_dependency::lz4 cuconst_dependency::zstd
  cuconst_dependency::zydis cuconst_dependency::zycore cuconst_dependency::zip cuconst_dependency::zlib
  cuconst_dependency::json)

# From there to a printed report, or to an edit of the sources.
add_library(cuconst_judging STATIC)
cuconst_own_target(cuconst_judging)
cuconst_tool_unit(cuconst_judging facts facts/*.cpp run/*.cpp)
cuconst_tool_unit(cuconst_judging findings rules/*.cpp report/*.cpp)
cuconst_tool_unit(cuconst_judging fix source/*.cpp fix/*.cpp)
target_compile_definitions(cuconst_judging PRIVATE CUCONST_VERSION="${PROJECT_VERSION}")
target_link_libraries(cuconst_judging PUBLIC cuconst_readers PRIVATE cuconst_dependency::json)

add_subdirectory(observer)
add_subdirectory(cli)
