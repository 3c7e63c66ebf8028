# The commands. main.cpp is apart, because CLI11 is slow to compile and the tests do without it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(cuconst_commands STATIC ${sources})
cuconst_own_target(cuconst_commands)
set_target_properties(cuconst_commands PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(cuconst_commands PUBLIC cuconst_judging PRIVATE ${CMAKE_DL_LIBS})

include("${PROJECT_SOURCE_DIR}/src/lib/repair/hooks.cmake")
cuconst_read_link_flags(link.flags wrap_options)
list(JOIN wrap_options "," wrap_options)
list(JOIN CUCONST_HOOKS ",--wrap=" hooks)
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH bin_to_prefix "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH lib_to_data "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_DATADIR}")
target_compile_definitions(cuconst_commands
  PUBLIC CUCONST_BIN_TO_LIB="${bin_to_lib}" CUCONST_BIN_TO_PREFIX="${bin_to_prefix}"
  PRIVATE CUCONST_LIB_TO_INCLUDE="${lib_to_include}" CUCONST_LIB_TO_DATA="${lib_to_data}"
  CUCONST_HAS_OBSERVER=$<TARGET_EXISTS:cuconst_observer>
  CUCONST_WRAP_OPTIONS="${wrap_options},--wrap=${hooks}" CUCONST_NAME_WORDS=${CUCONST_NAME_WORDS})

add_executable(cuconst_tool main.cpp)
add_executable(cuconst::tool ALIAS cuconst_tool)
cuconst_own_target(cuconst_tool)
target_compile_definitions(cuconst_tool PRIVATE CUCONST_VERSION="${PROJECT_VERSION}")
target_link_libraries(cuconst_tool PRIVATE cuconst_commands cuconst_dependency::cli11)
if(TARGET cuconst_observer)
  add_dependencies(cuconst_tool cuconst_observer)
endif()
set_target_properties(cuconst_tool PROPERTIES
  OUTPUT_NAME cuconst EXPORT_NAME tool RUNTIME_OUTPUT_DIRECTORY "${CUCONST_BIN_DIR}")

install(TARGETS cuconst_tool EXPORT cuconst-tool-targets)

configure_file(cuconst.1.in cuconst.1 @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cuconst.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES completion/cuconst.bash
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME cuconst)
install(FILES completion/_cuconst DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
