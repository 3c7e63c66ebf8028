# The library's logic on the fake driver. The tests bring their own engine, so they link its parts, not the library.
set(on_the_fake cuconst_wrappers fake_libcuda $<TARGET_NAME_IF_EXISTS:fake_runtime> cuda_names ${CMAKE_DL_LIBS} ${cuconst_link_flags})
cuconst_unit_test(library_test
  SOURCES attach_test.cpp containers_test.cpp copies_test.cpp failure_test.cpp fixture.cpp graph_storage_test.cpp graphs_test.cpp identity_test.cpp memcpy_test.cpp
    order_test.cpp read_test.cpp registry_test.cpp state_test.cpp write_test.cpp
  LIBRARIES cuconst_core ${on_the_fake})
if(WIN32)
  set_target_properties(library_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:fake_libcuda>")
endif()

if(cuconst_gpu STREQUAL "HIP")
  # The fake has other habits in each of these.
  foreach(version 50700000 60000000 70100000)
    add_test(NAME Library.as_on_hip_${version} COMMAND library_test)
    set_tests_properties(Library.as_on_hip_${version} PROPERTIES ENVIRONMENT FAKE_HIP_VERSION=${version})
  endforeach()
endif()

# The threaded tests again, with the library compiled for ThreadSanitizer.
include(CheckSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=thread)
check_source_compiles(CXX "int main() {}" CUCONST_HAVE_THREAD_SANITIZER)
if(CUCONST_HAVE_THREAD_SANITIZER AND NOT CMAKE_CROSSCOMPILING)
  get_target_property(sources cuconst_core SOURCES)
  add_executable(race_test ${sources} fixture.cpp order_test.cpp)
  cuconst_library_part(race_test)
  target_compile_options(race_test PRIVATE -O0 -fsanitize=thread)
  target_link_options(race_test PRIVATE -fsanitize=thread)
  target_link_libraries(race_test PRIVATE ${on_the_fake} GTest::gtest_main)
  set_target_properties(race_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  cuconst_script_test(library.thread_sanitizer races.sh ARGS $<TARGET_FILE:race_test>)
endif()

if(NOT CUCONST_TESTS_REPAIR)
  return()
endif()

# The repair around the fake runtime, with each linker.
add_library(repair_tests OBJECT repair_test.cpp)
cuconst_own_target(repair_tests)
target_compile_options(repair_tests PRIVATE -O0)
target_link_libraries(repair_tests PUBLIC fake_runtime GTest::gtest_main)

include(CheckLinkerFlag)
foreach(linker bfd gold lld mold)
  check_linker_flag(CXX -fuse-ld=${linker} CUCONST_HAVE_${linker})
  if(CUCONST_HAVE_${linker})
    add_executable(repair_${linker}_test)
    target_link_libraries(repair_${linker}_test PRIVATE repair_tests)
    target_link_options(repair_${linker}_test PRIVATE -fuse-ld=${linker})
    cuconst_repair(repair_${linker}_test SHARE table "deep::scale<int, 2>")
    cuconst_repair(repair_${linker}_test SHARE counter uneven)
    add_test(NAME repair.wrappers_with_${linker} COMMAND repair_${linker}_test)
  endif()
endforeach()

file(GENERATE OUTPUT flags.txt
  CONTENT "-I$<JOIN:$<TARGET_PROPERTY:cuconst_repair,INCLUDE_DIRECTORIES>,\n-I>\n-DCUCONST_NAME_WORDS=1\n")
cuconst_script_test(library.compiles_alone ../compiles_alone.sh LABELS slow
  ARGS "${CMAKE_CURRENT_BINARY_DIR}/flags.txt" "${PROJECT_SOURCE_DIR}/src/lib" "${PROJECT_SOURCE_DIR}/src/names")
