add_executable(cuconst_tool
  check.cpp
  list.cpp
  main.cpp
  progress.cpp
  output.cpp)
add_executable(cuconst::tool ALIAS cuconst_tool)
cuconst_own_target(cuconst_tool)
target_compile_definitions(cuconst_tool PRIVATE CUCONST_VERSION="${PROJECT_VERSION}")
target_link_libraries(cuconst_tool PRIVATE cuconst_check cuconst_dependency::cli11)
set_target_properties(cuconst_tool PROPERTIES
  OUTPUT_NAME cuconst EXPORT_NAME tool RUNTIME_OUTPUT_DIRECTORY "${CUCONST_BIN_DIR}")

install(TARGETS cuconst_tool EXPORT cuconst-tool-targets)
