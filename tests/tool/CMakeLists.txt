# The tests of the cuconst command and of the code behind it. The unit tests need no CUDA, and are one program
# because GoogleTest's headers cost more to compile than the tests do.
file(GLOB sources CONFIGURE_DEPENDS ../binary/*_test.cpp ../check/*_test.cpp ../cli/*_test.cpp ../names/*_test.cpp)
cuconst_unit_test(tool_tests
  SOURCES ${sources} "${PROJECT_SOURCE_DIR}/src/cli/output.cpp" "${PROJECT_SOURCE_DIR}/src/cli/progress.cpp"
  LIBRARIES cuconst_check cuconst_dependency::lz4 cuconst_dependency::zstd)

add_subdirectory(../e2e/check e2e)
add_subdirectory(../fuzz fuzz)
add_subdirectory(../observe observe)
add_subdirectory(../e2e/run e2e-run)
