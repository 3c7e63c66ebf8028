# What is installed, in three components: what a program needs to run, what it needs to be built, and the command.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cuconst")

if(CUCONST_WITH_LIBRARY)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
  set(libraries cuconst)
  if(PROJECT_IS_TOP_LEVEL)
    list(APPEND libraries cuconst_static cuconst_stub)
  endif()
  if(CUCONST_WITH_REPAIR)
    list(APPEND libraries cuconst_repair)
  endif()
  install(TARGETS ${libraries} EXPORT cuconst-targets
    LIBRARY COMPONENT runtime NAMELINK_COMPONENT library)
  install(EXPORT cuconst-targets NAMESPACE cuconst:: FILE cuconst-for-${cuconst_gpu}.cmake DESTINATION "${package_dir}")
  install(DIRECTORY include/cuconst TYPE INCLUDE)
  install(FILES cuconst.cpp link.flags link-hip.flags DESTINATION "${CMAKE_INSTALL_DATADIR}/cuconst")
  install(DIRECTORY src/lib src/names DESTINATION "${CMAKE_INSTALL_DATADIR}/cuconst/src"
    FILES_MATCHING PATTERN "*.?pp" PATTERN repair EXCLUDE PATTERN "names.?pp" EXCLUDE)
endif()
if(CUCONST_WITH_REPAIR AND PROJECT_IS_TOP_LEVEL)
  # Relative paths, so that the installed tree can be moved.
  file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
  # For host compilers; nvcc finds its own. pkg-config cannot pass on a space there. And naming
  # /usr/include again would put it before the C++ library's headers, which then fail to find the C library's.
  # A wheel is built with headers that are gone afterwards.
  if(NOT CUCONST_FOR_WHEEL AND NOT cuda_include MATCHES " |^/usr/include/?$")
    set(pc_cuda_flags " -isystem ${cuda_include}")
  endif()
  cuconst_read_link_flags(link.flags pc_link_flags)
  list(JOIN pc_link_flags " -Xlinker " pc_link_flags)
  configure_file(cmake/cuconst.pc.in cuconst.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/cuconst.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
if(CUCONST_WITH_TOOL)
  install(EXPORT cuconst-tool-targets NAMESPACE cuconst:: DESTINATION "${package_dir}" COMPONENT tool)
endif()

write_basic_package_version_file(cuconst-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/cuconst-config.cmake cmake/CuconstCheck.cmake cmake/CuconstGpu.cmake cmake/CuconstRepair.cmake
  cmake/CuconstToolkit.cmake "${PROJECT_BINARY_DIR}/cuconst-config-version.cmake" DESTINATION "${package_dir}")
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The cuconst maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME libcuconst1)
  set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The shared library.")
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libcuconst-dev)
  set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The headers, the static libraries and the repair.")
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libcuconst1 (= ${PROJECT_VERSION})")
  set(CPACK_DEBIAN_TOOL_PACKAGE_NAME cuconst)
  set(CPACK_DEBIAN_TOOL_DESCRIPTION "The cuconst command, which finds variables whose copies disagree.")
  set(CPACK_DEBIAN_TOOL_PACKAGE_RECOMMENDS libcuconst-dev)
  include(CPack)
endif()
