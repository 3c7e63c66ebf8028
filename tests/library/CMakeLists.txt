# The library's logic on the fake driver. The tests bring their own engine, so they link its parts, not the library.
cuconst_unit_test(library_test
  SOURCES contexts_test.cpp cuda_copy_test.cpp failure_test.cpp fixture.cpp graph_storage_test.cpp hold_test.cpp
    loading_test.cpp registry_test.cpp write_test.cpp
  LIBRARIES cuconst_registry cuconst_transfer fake_libcuda ${CMAKE_DL_LIBS})

# The threaded tests again, with the library compiled for ThreadSanitizer.
include(CheckSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=thread)
check_source_compiles(CXX "int main() {}" CUCONST_HAVE_THREAD_SANITIZER)
if(CUCONST_HAVE_THREAD_SANITIZER)
  add_executable(race_test fixture.cpp hold_test.cpp)
  foreach(part registry transfer)
    get_target_property(sources cuconst_${part} SOURCES)
    list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/src/${part}/")
    target_sources(race_test PRIVATE ${sources})
  endforeach()
  cuconst_library_part(race_test)
  target_compile_options(race_test PRIVATE -O0 -fsanitize=thread)
  target_link_options(race_test PRIVATE -fsanitize=thread)
  target_link_libraries(race_test PRIVATE fake_libcuda GTest::gtest_main ${CMAKE_DL_LIBS})
  set_target_properties(race_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  cuconst_script_test(library.thread_sanitizer races.sh ARGS $<TARGET_FILE:race_test>)
endif()
