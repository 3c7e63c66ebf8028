string(TOLOWER ${cuconst_gpu} gpu)
if(WIN32)
  set(os windows)
else()
  set(os linux)
endif()

# Everything but the wrappers and process.cpp, which tests replace. cuconst.cpp explains the first and the last.
file(GLOB portable CONFIGURE_DEPENDS engine/*.cpp registry/*.cpp send/*.cpp api/exports.cpp api/table.cpp
  ../names/grouping.cpp ../names/identity.cpp)
set(sources "${CMAKE_CURRENT_SOURCE_DIR}/gpu/${gpu}.cpp" ${portable} "${CMAKE_CURRENT_SOURCE_DIR}/os/${os}.cpp")
add_library(cuconst_core OBJECT ${sources})
cuconst_library_part(cuconst_core)

# Every executable and shared library gets its own wrappers.
add_library(cuconst_wrappers OBJECT wrappers/copies.cpp wrappers/image.cpp wrappers/nodes.cpp wrappers/symbols.cpp)
cuconst_library_part(cuconst_wrappers)
set(link_flags "")
if(WIN32)
  # Apart, so that a file which uses no GPU runtime takes only image.cpp.
  set_target_properties(cuconst_wrappers PROPERTIES UNITY_BUILD OFF)
else()
  target_sources(cuconst_wrappers PRIVATE wrappers/batches.cpp wrappers/launches.cpp)
  if(cuconst_gpu STREQUAL "HIP")
    target_sources(cuconst_wrappers PRIVATE wrappers/newer_hip.cpp)
    cuconst_read_link_flags(link-hip.flags link_flags)
  else()
    target_sources(cuconst_wrappers PRIVATE wrappers/graphs.cpp)
    cuconst_read_link_flags(link.flags link_flags)
  endif()
  # They pass for a library. Under old policies, link options do not get past a static library that links us privately.
  list(JOIN link_flags "," link_flags)
  set(link_flags "-Wl,${link_flags}")
endif()
set(cuconst_link_flags "${link_flags}" PARENT_SCOPE)

if(PROJECT_IS_TOP_LEVEL)
  add_library(cuconst SHARED api/process.cpp)
  add_library(cuconst_static STATIC)
  add_library(cuconst_stub STATIC $<TARGET_OBJECTS:cuconst_wrappers>)
  set(static cuconst_static)
  set(libraries cuconst cuconst_static)
else()
  # What embeds cuconst has no shared library to install and find.
  add_library(cuconst STATIC)
  add_library(cuconst_static ALIAS cuconst)
  set(static cuconst)
  set(libraries cuconst)
endif()
add_library(cuconst::cuconst ALIAS cuconst)
add_library(cuconst::cuconst_static ALIAS ${static})
target_sources(${static} PRIVATE api/process.cpp $<TARGET_OBJECTS:cuconst_core> $<TARGET_OBJECTS:cuconst_wrappers>)

# One process may have the libraries for both vendors.
set(name cuconst)
if(cuconst_gpu STREQUAL "HIP")
  set(name cuconst_hip)
endif()
# The expression keeps a generator with several configurations from adding a folder for each.
function(cuconst_output target name)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${CUCONST_BIN_DIR}")
  if(PROJECT_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY "$<1:${CUCONST_LIB_DIR}>" ARCHIVE_OUTPUT_DIRECTORY "$<1:${CUCONST_LIB_DIR}>")
  endif()
endfunction()
cuconst_output(${static} ${name}_static)

foreach(library ${libraries})
  cuconst_library_part(${library})
  target_include_directories(${library} PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_link_libraries(${library} PRIVATE ${CMAKE_DL_LIBS} INTERFACE ${cuconst_toolkit} ${link_flags})
  if(NOT WIN32)
    target_link_libraries(${library} PRIVATE pthread)
  endif()
  # Without it nvcc's device linker can cut a variable's storage off.
  target_link_options(${library} INTERFACE "$<DEVICE_LINK:$<$<CUDA_COMPILER_ID:NVIDIA>:-Xnvlink=--ignore-host-info>>")
  # Only where the user's directory has the language.
  target_compile_features(${library} INTERFACE "$<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_17>")
  if(cuconst_gpu STREQUAL "HIP")
    target_compile_features(${library} INTERFACE "$<$<BOOL:$<HIP_COMPILER_ID>>:hip_std_17>")
  endif()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  cuconst_output(cuconst ${name})
  cuconst_output(cuconst_stub ${name}_stub)
  set_target_properties(cuconst PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
  set_target_properties(cuconst_stub PROPERTIES EXPORT_NAME detail_stub)
  target_link_libraries(cuconst INTERFACE cuconst_stub)
  if(WIN32)
    # The DLL's objects say what it exports, so they cannot be the static library's.
    target_sources(cuconst PRIVATE ${sources})
    target_compile_definitions(cuconst PRIVATE CUCONST_DETAIL_BUILDS_DLL)
  else()
    target_sources(cuconst PRIVATE $<TARGET_OBJECTS:cuconst_core>)
    set(exports "${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map")
    set_target_properties(cuconst PROPERTIES LINK_DEPENDS "${exports}")
    target_link_options(cuconst PRIVATE "LINKER:--version-script=${exports}")
  endif()
  # The wrappers may be all that needs the shared library, and GNU ld has passed over it by then. So it is named again.
  if(MINGW OR NOT WIN32)
    set(again lib${name}.so)
    if(MINGW)
      set(again lib${name}.dll.a)
    endif()
    target_link_libraries(cuconst_stub INTERFACE ${CMAKE_DL_LIBS} "$<BUILD_INTERFACE:${CUCONST_LIB_DIR}/${again}>"
      "$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/${again}>")
  endif()
  if(cuconst_gpu STREQUAL "HIP")
    target_link_libraries(cuconst PRIVATE ${cuconst_toolkit})
    target_link_options(cuconst PRIVATE LINKER:--wrap=hipMemcpyAsync,--wrap=hipModuleLaunchKernel)  # gpu/hip.cpp says why
  endif()
endif()

if(NOT CUCONST_WITH_REPAIR)
  return()
endif()

# The repair: hooks that are linked into the user's files, and the list of modules that they share. The file that has the
# list is never unloaded, so it goes in the shared library where there is one.
include(repair/hooks.cmake)
add_library(cuconst_repair STATIC repair/hooks.cpp)
add_library(cuconst::detail_repair ALIAS cuconst_repair)
cuconst_library_part(cuconst_repair)
cuconst_output(cuconst_repair cuconst_repair)
set_target_properties(cuconst_repair PROPERTIES EXPORT_NAME detail_repair)
target_compile_definitions(cuconst_repair PRIVATE CUCONST_NAME_WORDS=${CUCONST_NAME_WORDS})
if(PROJECT_IS_TOP_LEVEL)
  target_sources(cuconst PRIVATE repair/modules.cpp ../names/names.cpp)
else()
  target_sources(cuconst_repair PRIVATE repair/modules.cpp ../names/names.cpp)
endif()

# The archive has one member. Asking for it by name takes it even if the code that needs it comes later.
list(JOIN CUCONST_HOOKS ",--wrap=" hooks)
target_link_libraries(cuconst_repair INTERFACE
  "-Wl,--wrap=${hooks},--undefined=__wrap___cudaRegisterVar" "$<LINK_ONLY:cuconst>")
