add_library(cuconst_transfer OBJECT
  context.cpp contexts.cpp cuda_copy.cpp driver.cpp engine.cpp exports.cpp fences.cpp graph_storage.cpp hold.cpp
  loading.cpp plan.cpp read.cpp resolve.cpp restore.cpp scatter.cpp sender.cpp staging.cpp strategy.cpp write.cpp)
cuconst_library_part(cuconst_transfer)

add_library(cuconst_stub STATIC stub.cpp)
cuconst_library_part(cuconst_stub)
set_target_properties(cuconst_stub PROPERTIES EXPORT_NAME detail_stub)

set(parts process.cpp $<TARGET_OBJECTS:cuconst_registry> $<TARGET_OBJECTS:cuconst_transfer>)
add_library(cuconst SHARED ${parts})
add_library(cuconst_static STATIC ${parts})
foreach(library cuconst cuconst_static)
  cuconst_library_part(${library})
  add_library(cuconst::${library} ALIAS ${library})
  target_include_directories(${library} PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_link_libraries(${library} PRIVATE ${CMAKE_DL_LIBS} pthread INTERFACE CUDA::toolkit cuconst_stub)
  # Without it the device linker can cut an inline variable's storage off.
  target_link_options(${library} INTERFACE "$<DEVICE_LINK:-Xnvlink=--ignore-host-info>")
  # Only where the user's directory has the language.
  target_compile_features(${library} INTERFACE "$<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_17>")
endforeach()
set_target_properties(cuconst cuconst_static cuconst_stub PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CUCONST_LIB_DIR}" ARCHIVE_OUTPUT_DIRECTORY "${CUCONST_LIB_DIR}")

# It is never unloaded, so that the registry outlives the plug-in that brought it in.
set_target_properties(cuconst PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(cuconst PRIVATE
  "LINKER:-z,nodelete" "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
