# The journal and what the tool makes of it. This part needs no CUDA.
add_library(cuconst_journal STATIC journal.cpp sources.cpp verdict.cpp)
cuconst_own_target(cuconst_journal)
target_link_libraries(cuconst_journal PUBLIC cuconst_check)

if(CUDAToolkit_FOUND)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit_root)
  find_path(CUCONST_CUPTI_INCLUDE_DIR cupti_callbacks.h
    HINTS ${CUDAToolkit_INCLUDE_DIRS} "${toolkit_root}/extras/CUPTI/include")
  mark_as_advanced(CUCONST_CUPTI_INCLUDE_DIR)
endif()
if(NOT CUDAToolkit_FOUND OR NOT CUCONST_CUPTI_INCLUDE_DIR)
  message(STATUS "cuconst: `cuconst run` is off, because it needs the headers of the CUDA toolkit and of CUPTI")
  return()
endif()

add_library(cuconst_observe STATIC
  api_call.cpp
  contents.cpp
  context.cpp
  cupti_search.cpp
  graph_calls.cpp
  graphs.cpp
  host_memory.cpp
  module_image.cpp
  observer.cpp
  parameters.cpp
  process.cpp
  siblings.cpp
  stream_calls.cpp
  tracker.cpp)
cuconst_own_target(cuconst_observe)
target_include_directories(cuconst_observe SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS} "${CUCONST_CUPTI_INCLUDE_DIR}")
target_link_libraries(cuconst_observe PUBLIC cuconst_journal)
# Most of the time to compile and to lint these files goes to the standard headers that they share.
set_target_properties(cuconst_observe PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_library(cuconst_observer MODULE injection.cpp)
cuconst_own_target(cuconst_observer)
target_compile_definitions(cuconst_observer PRIVATE CUCONST_TOOLKIT_ROOT="${toolkit_root}")
target_link_libraries(cuconst_observer PRIVATE cuconst_observe ${CMAKE_DL_LIBS})
target_link_options(cuconst_observer PRIVATE
  "LINKER:--as-needed,-z,defs,-z,nodelete" "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(cuconst_observer PROPERTIES
  OUTPUT_NAME cuconst-observer LIBRARY_OUTPUT_DIRECTORY "${CUCONST_LIB_DIR}/cuconst")

# The observed program may have loaded an older C++ library than ours, as conda's Python does.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ CUCONST_HAS_STATIC_LIBSTDCXX)
if(CUCONST_HAS_STATIC_LIBSTDCXX)
  target_link_options(cuconst_observer PRIVATE -static-libstdc++)
endif()

install(TARGETS cuconst_observer LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/cuconst" COMPONENT tool)
