# Looks for the CUDA toolkit. Debian 12's CMake, 3.25.1, fails on a toolkit that has no nvToolsExt, as the newer
# ones have not, but only in a project that asks for 3.25.
set(cuconst_minimum "${CMAKE_MINIMUM_REQUIRED_VERSION}")
if(CMAKE_VERSION VERSION_LESS 3.26)
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
endif()
find_package(CUDAToolkit 12.0 QUIET)
set(CMAKE_MINIMUM_REQUIRED_VERSION "${cuconst_minimum}")
