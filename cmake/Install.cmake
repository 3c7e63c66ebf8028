# What is installed, in two components, so that the library comes without the command's dependencies.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cuconst")

if(CUCONST_WITH_LIBRARY)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
  install(TARGETS cuconst cuconst_static cuconst_stub cuconst_repair EXPORT cuconst-targets)
  install(EXPORT cuconst-targets NAMESPACE cuconst:: DESTINATION "${package_dir}")
  install(DIRECTORY include/cuconst TYPE INCLUDE)

  # Relative paths, so that the installed tree can be moved.
  file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
  # For host compilers; nvcc finds its own. pkg-config cannot pass on a space there.
  if(NOT cuda_include MATCHES " ")
    set(pc_cuda_flags " -isystem ${cuda_include}")
  endif()
  configure_file(cmake/cuconst.pc.in cuconst.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/cuconst.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
if(CUCONST_WITH_TOOL)
  install(EXPORT cuconst-tool-targets NAMESPACE cuconst:: DESTINATION "${package_dir}" COMPONENT tool)
endif()

write_basic_package_version_file(cuconst-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/cuconst-config.cmake cmake/CuconstCheck.cmake cmake/CuconstRepair.cmake
  cmake/CuconstToolkit.cmake "${PROJECT_BINARY_DIR}/cuconst-config-version.cmake" DESTINATION "${package_dir}")
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The cuconst maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libcuconst-dev)
  set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The library, its headers and the repair.")
  set(CPACK_DEBIAN_TOOL_PACKAGE_NAME cuconst)
  set(CPACK_DEBIAN_TOOL_DESCRIPTION "The cuconst command, which finds variables whose copies disagree.")
  set(CPACK_DEBIAN_TOOL_PACKAGE_RECOMMENDS libcuconst-dev)
  include(CPack)
endif()
