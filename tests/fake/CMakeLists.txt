# A program that links the fake has it loaded under the driver's name, so that is what the library opens.
add_library(fake_libcuda SHARED copies.cpp driver.cpp graphs.cpp machine.cpp modules.cpp)
set(fakes fake_libcuda)
if(NOT WIN32)
  # An old-style run path comes before LD_LIBRARY_PATH, which may name the real driver.
  target_link_options(fake_libcuda INTERFACE LINKER:--disable-new-dtags)
endif()

if(cuconst_gpu STREQUAL "HIP")
  # HIP is one library for both jobs. The fake one stands on the fake driver, and so needs CUDA's header.
  find_path(CUCONST_CUDA_INCLUDE_DIR cuda.h PATHS /usr/local/cuda/include REQUIRED)
  target_include_directories(fake_libcuda SYSTEM PUBLIC "${CUCONST_CUDA_INCLUDE_DIR}")
  target_sources(fake_libcuda PRIVATE hip.cpp)
  # The second makes the fake's streams HIP's too.
  target_compile_definitions(fake_libcuda INTERFACE __HIP_PLATFORM_AMD__ ihipStream_t=CUstream_st)
  target_link_options(fake_libcuda PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hip.map")
  set_target_properties(fake_libcuda PROPERTIES OUTPUT_NAME amdhip64 SOVERSION 5)
else()
  if(WIN32)
    set_target_properties(fake_libcuda PROPERTIES OUTPUT_NAME nvcuda PREFIX "")
  else()
    set_target_properties(fake_libcuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  endif()
  add_library(fake_runtime STATIC runtime.cpp)
  # Under this name, nvcc links it in place of the real one.
  set_target_properties(fake_runtime PROPERTIES OUTPUT_NAME cudart_static)
  target_link_libraries(fake_runtime PUBLIC fake_libcuda)
  list(APPEND fakes fake_runtime)
endif()

foreach(fake ${fakes})
  cuconst_library_part(${fake})
  target_include_directories(${fake} PUBLIC "${PROJECT_SOURCE_DIR}/tests" "${PROJECT_SOURCE_DIR}/include")
  target_include_directories(${fake} SYSTEM PUBLIC ${cuconst_toolkit_includes})
  target_compile_options(${fake} PRIVATE -O0)
endforeach()
