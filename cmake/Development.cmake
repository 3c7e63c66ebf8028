# Settings for cuconst's own targets. None of them reaches a project that uses cuconst.

option(CUCONST_WERROR "Treat warnings in cuconst's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# The build tree has the layout of an installed one, so the tool finds its parts in the same way in both.
set(CUCONST_BIN_DIR "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}")
set(CUCONST_LIB_DIR "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}")

# Gives a target the project's language level, warnings, hidden symbols and src/ as an include root.
function(cuconst_own_target target)
  # A user's directory may have CUDA as its only language.
  target_compile_features(${target} PRIVATE cxx_std_17 INTERFACE "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>")
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  if(MSVC)
    # It would warn of the tests' getenv, and of exporting a class whose base is the standard library's.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:/wd4996;/wd4275>")
  else()
    set(nvcc "$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>")
    target_compile_options(${target} PRIVATE "$<IF:${nvcc},-Xcompiler=-Wall$<COMMA>-Wextra,-Wall;-Wextra>")
    if(CUCONST_WERROR)
      target_compile_options(${target} PRIVATE "$<IF:${nvcc},-Werror=all-warnings;-Xcompiler=-Werror,-Werror>")
    endif()
  endif()
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON)
endfunction()

# A part of the library, which needs the toolkit's headers and nothing else of it.
function(cuconst_library_part target)
  cuconst_own_target(${target})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_include_directories(${target} SYSTEM PRIVATE ${cuconst_toolkit_includes})
  if(cuconst_gpu STREQUAL "HIP")
    target_compile_definitions(${target} PRIVATE __HIP_PLATFORM_AMD__)
  endif()
  # A project that embeds cuconst often sets no build type. Quick is the type that scripts/test builds.
  target_compile_options(${target} PRIVATE "$<$<OR:$<CONFIG:>,$<CONFIG:Quick>>:-O2>")
  # Standard headers are most of the cost of these small files, so each part is compiled as one.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Turns an ON/OFF/AUTO option and the text of what is missing for it, if anything, into a yes or no.
function(cuconst_decide option lacks result)
  set(${result} OFF PARENT_SCOPE)
  if(NOT ${option})
    return()
  elseif(lacks STREQUAL "")
    set(${result} ON PARENT_SCOPE)
  elseif(${option} STREQUAL "AUTO")
    message(STATUS "cuconst: ${option} is off, because it needs ${lacks}")
  else()
    message(FATAL_ERROR "cuconst: ${option} needs ${lacks}")
  endif()
endfunction()

# Sets `result` to the linker's options in link.flags, or in another such file.
function(cuconst_read_link_flags name result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${name}")
  file(STRINGS "${PROJECT_SOURCE_DIR}/${name}" options)
  list(TRANSFORM options REPLACE "^-Xlinker " "")
  set(${result} ${options} PARENT_SCOPE)
endfunction()
