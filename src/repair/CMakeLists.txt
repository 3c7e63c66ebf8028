include(wrapped.cmake)

# The half that lives in the shared library.
add_library(cuconst_repair_core OBJECT hints.cpp meaning.cpp modules.cpp readback.cpp table.cpp transfers.cpp)
cuconst_library_part(cuconst_repair_core)
target_link_libraries(cuconst PRIVATE cuconst_repair_core cuconst_names)

# The half that is linked into the user's files.
add_library(cuconst_repair STATIC
  wrappers/addresses.cpp wrappers/names.cpp wrappers/registration.cpp wrappers/symbols.cpp)
cuconst_library_part(cuconst_repair)
target_compile_definitions(cuconst_repair PRIVATE CUCONST_NAME_WORDS=${CUCONST_NAME_WORDS})
target_compile_options(cuconst_repair PRIVATE -fno-exceptions)
set_target_properties(cuconst_repair PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY "${CUCONST_LIB_DIR}" EXPORT_NAME detail_repair CUCONST_NAME_WORDS ${CUCONST_NAME_WORDS}
  EXPORT_PROPERTIES CUCONST_NAME_WORDS)
add_library(cuconst::detail_repair ALIAS cuconst_repair)

# The archive has one member. Asking for it by name takes it even if the code that needs it comes later.
list(TRANSFORM CUCONST_WRAPPED PREPEND --wrap= OUTPUT_VARIABLE options)
list(APPEND options --undefined=cuconst_shared_names)
list(TRANSFORM options PREPEND "$<HOST_LINK:LINKER:")
list(TRANSFORM options APPEND ">")
target_link_options(cuconst_repair INTERFACE ${options} "$<DEVICE_LINK:-Xnvlink=--ignore-host-info>")
target_link_libraries(cuconst_repair INTERFACE "$<LINK_ONLY:cuconst>")
