# The library takes 3.18. The command and the tests need 3.25.
cmake_minimum_required(VERSION 3.18...3.25)

file(STRINGS include/cuconst/version.hpp version REGEX "^#define CUCONST_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX REPLACE "#define [A-Z_]+ " "" version "${version}")
list(JOIN version . version)
project(cuconst VERSION ${version} LANGUAGES CXX
  DESCRIPTION "One value for a CUDA __constant__ variable in every file")
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" PROJECT_IS_TOP_LEVEL)

include(GNUInstallDirs)
include(cmake/Development.cmake)
include(cmake/CuconstCheck.cmake)
include(cmake/CuconstGpu.cmake)
include(cmake/CuconstRepair.cmake)

# AUTO builds a half when its dependencies are there. A project that embeds cuconst gets the library alone.
if(PROJECT_IS_TOP_LEVEL)
  set(tool_default AUTO)
  option(BUILD_TESTING "Build the tests" ON)
else()
  set(tool_default OFF)
endif()
option(CUCONST_INSTALL "Give cuconst's files rules for installing" ${PROJECT_IS_TOP_LEVEL})
set(CUCONST_BUILD_LIBRARY AUTO CACHE STRING "Build the library and the repair: ON, OFF or AUTO")
set(CUCONST_BUILD_TOOL ${tool_default} CACHE STRING "Build the cuconst command: ON, OFF or AUTO")

set(CUCONST_GPU AUTO CACHE STRING "Build the library for CUDA, for HIP on AMD's cards, or AUTO")
cuconst_choose_gpu(cuconst_gpu)
if(CUCONST_FOR_WHEEL)  # pyproject.toml sets it
  list(PREPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake/wheel")
endif()
include(cmake/CuconstToolkit.cmake)
cuconst_decide(CUCONST_BUILD_LIBRARY "${cuconst_toolkit_lacks}" CUCONST_WITH_LIBRARY)

if(WIN32)
  set(tool_lacks Linux)
elseif(CUCONST_BUILD_TOOL)
  include(cmake/ToolDependencies.cmake)
endif()
cuconst_decide(CUCONST_BUILD_TOOL "${tool_lacks}" CUCONST_WITH_TOOL)

if(NOT CUCONST_WITH_LIBRARY AND NOT CUCONST_WITH_TOOL)
  message(FATAL_ERROR "cuconst: there is nothing to build; the lines above say what each half needs")
endif()

# The repair wraps CUDA's runtime with a linker for ELF.
set(CUCONST_WITH_REPAIR OFF)
if(cuconst_gpu STREQUAL "CUDA" AND NOT WIN32)
  set(CUCONST_WITH_REPAIR ${CUCONST_WITH_LIBRARY})
endif()

add_subdirectory(src/names EXCLUDE_FROM_ALL)
# A part that is not installed is built only if something needs it.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT CUCONST_INSTALL)
  set(cuconst_on_demand EXCLUDE_FROM_ALL)
else()
  set(cuconst_on_demand "")
endif()
if(CUCONST_WITH_LIBRARY)
  add_subdirectory(src/lib ${cuconst_on_demand})
endif()
if(CUCONST_WITH_TOOL)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME tool)
  add_subdirectory(src/tool ${cuconst_on_demand})
endif()

if(CUCONST_INSTALL)
  include(cmake/Install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
