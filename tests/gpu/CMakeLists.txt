# The library on a real GPU. One set of tests is linked with three mixes of .cu files, and with cuconst.cpp.

# Windows finds a DLL beside the program.
if(WIN32)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CUCONST_BIN_DIR}")
endif()

function(gpu_objects name)
  add_library(gpu_${name} OBJECT ${ARGN})
  cuconst_own_target(gpu_${name})
  target_include_directories(gpu_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests" "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(gpu_${name} PUBLIC cuda_names ${cuconst_toolkit})
  set_target_properties(gpu_${name} PROPERTIES ${cuconst_gpu}_VISIBILITY_PRESET hidden ${cuconst_gpu}_STANDARD 17)
  list(FILTER ARGN INCLUDE REGEX "cu$")
  set_property(SOURCE ${ARGN} PROPERTY LANGUAGE ${cuconst_gpu})
endfunction()

# As a user's bare command line builds it. The end-to-end tests take this object too.
gpu_objects(one_file "${PROJECT_SOURCE_DIR}/cuconst.cpp")
target_compile_options(gpu_one_file PRIVATE "$<$<NOT:$<BOOL:${MSVC}>>:-O0;-g;-Wpedantic>")
set_target_properties(gpu_one_file PROPERTIES CXX_VISIBILITY_PRESET default EXPORT_COMPILE_COMMANDS OFF)
if(NOT CUCONST_ONLY_GPU_TESTS)
  file(GENERATE OUTPUT one_file.txt CONTENT "$<TARGET_OBJECTS:gpu_one_file>")
endif()

function(gpu_tests name)
  gpu_objects(${name} context_test.cpp fixture.cpp graph_test.cpp hold_test.cpp plugin_test.cpp set_test.cpp)
  target_link_libraries(gpu_${name} PUBLIC GTest::gtest_main ${CMAKE_DL_LIBS})
  target_compile_definitions(gpu_${name} PRIVATE
    "PLUGIN_START=\"${CMAKE_CURRENT_BINARY_DIR}/$<CONFIG>/${CMAKE_SHARED_MODULE_PREFIX}plugin_\""
    "PLUGIN_END=\"${CMAKE_SHARED_MODULE_SUFFIX}\"")
  target_compile_options(gpu_${name} PRIVATE "$<$<NOT:$<BOOL:${MSVC}>>:-O0>")
  set_target_properties(gpu_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
gpu_tests(tests)

if(NOT CMAKE_${cuconst_gpu}_COMPILER_LOADED)
  return()
endif()

# One .cu file with the body in module.cuh. Under -rdc the files' names must differ, so each is generated.
function(gpu_module name)
  file(CONFIGURE OUTPUT ${name}.cu
    CONTENT "#define MODULE_NAME ${name}\n#define MODULE_TEXT \"${name}\"\n#include \"gpu/module.cuh\"\n")
  gpu_objects(${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu")
  if(name MATCHES "^rdc")
    set_target_properties(gpu_${name} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
    target_compile_options(gpu_${name} PRIVATE "$<$<COMPILE_LANGUAGE:HIP>:-fgpu-rdc>")
  endif()
  if(name MATCHES "per_thread" AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    target_compile_options(gpu_${name} PRIVATE --default-stream=per-thread)
  elseif(name MATCHES "per_thread")
    target_compile_options(gpu_${name} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xclang>" -fgpu-default-stream=per-thread)
  endif()
endfunction()

add_library(gpu_modules SHARED modules.cpp)
target_include_directories(gpu_modules PRIVATE "${PROJECT_SOURCE_DIR}/tests")
set_target_properties(gpu_modules PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)

function(gpu_link target runtime)
  list(TRANSFORM ARGN PREPEND gpu_)
  target_link_libraries(${target} PRIVATE ${ARGN} gpu_modules)
  if(NOT ARGN MATCHES "one_file|hip_engine")
    target_link_libraries(${target} PRIVATE cuconst::cuconst)
  elseif(ARGN MATCHES "one_file")
    target_link_libraries(${target} PRIVATE ${cuconst_link_flags})
  else()
    target_link_libraries(${target} PRIVATE cuconst_wrappers ${cuconst_link_flags})
  endif()
  # NVIDIA's packages for pip have only the shared runtime.
  if(NOT CMAKE_CUDA_RUNTIME_LIBRARY)
    set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY ${runtime})
  endif()
  if(ARGN MATCHES "rdc")
    set_target_properties(${target} PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
    target_link_options(${target} PRIVATE "$<$<LINK_LANGUAGE:HIP>:-fgpu-rdc>")
  endif()
endfunction()

foreach(name plain per_thread rdc rdc_per_thread guest rdc_guest rdc_second_guest)
  gpu_module(${name})
endforeach()
gpu_objects(gate gate.cu)
gpu_objects(no_code no_code.cu)
set_target_properties(gpu_no_code PROPERTIES CUDA_ARCHITECTURES 75-real)

set(plugins plugin_static plugin_shared plugin_rdc_static plugin_rdc_shared plugin_no_code)
foreach(plugin ${plugins})
  add_library(${plugin} MODULE)
  set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/$<CONFIG>")
endforeach()
gpu_link(plugin_static Static guest)
gpu_link(plugin_shared Shared guest)
gpu_link(plugin_rdc_static Static rdc_guest rdc_second_guest)
gpu_link(plugin_rdc_shared Shared rdc_guest rdc_second_guest)
gpu_link(plugin_no_code Static no_code)

function(gpu_program program)
  add_executable(${program})
  add_dependencies(${program} ${plugins})
  gpu_link(${program} ${ARGN})
  gtest_discover_tests(${program} TEST_PREFIX ${program}. DISCOVERY_MODE PRE_TEST PROPERTIES LABELS gpu TIMEOUT 120)
endfunction()
gpu_program(plain_test Static tests gate plain per_thread)
gpu_program(rdc_test Static tests gate rdc rdc_per_thread)
gpu_program(mixed_test Shared tests gate plain per_thread rdc rdc_per_thread)
gpu_program(one_file_test Static tests gate plain per_thread rdc rdc_per_thread one_file)

# The program's own engine is the first, so it serves the plug-ins too.
if(CUCONST_TEST_HIP_ON_NVIDIA)
  get_target_property(sources cuconst_core SOURCES)
  list(TRANSFORM sources REPLACE "cuda.cpp$" "hip.cpp")
  list(JOIN sources "\"\n#include \"" sources)
  # HIP's header has the calls for graphs only in a .cu file.
  file(CONFIGURE OUTPUT hip_engine.cu CONTENT [[
#ifndef __CUDA_ARCH__
#include "platforms/hip_on_nvidia.hpp"
#include "@sources@"
#include "lib/api/process.cpp"
#endif
]])
  gpu_objects(hip_engine "${CMAKE_CURRENT_BINARY_DIR}/hip_engine.cu")
  gpu_tests(hip_tests)
  target_compile_definitions(gpu_hip_tests PRIVATE HIP_ON_NVIDIA)
  gpu_program(hip_test Shared hip_tests gate plain per_thread rdc rdc_per_thread hip_engine)
endif()

# The rest needs the repair, which is made for nvcc on x86-64 Linux.
if(NOT CUCONST_TESTS_REPAIR)
  return()
endif()

add_library(torture_plugin MODULE torture/plugin.cu)
add_executable(torture torture/main.cu)
foreach(target torture torture_plugin)
  cuconst_own_target(${target})
  target_link_libraries(${target} PRIVATE cuconst::cuconst ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
  cuconst_repair(${target} SHARE repaired_small repaired_large)
endforeach()
cuconst_script_test(gpu.torture torture/run.sh ARGS $<TARGET_FILE:torture> $<TARGET_FILE:torture_plugin> LABELS gpu)

cuconst_script_test(gpu.compute_sanitizer sanitizer.sh ARGS $<TARGET_FILE:mixed_test> LABELS gpu)
