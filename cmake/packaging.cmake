# What `cmake --install` and CPack deliver. Every path in it is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/Adjoin)
install(TARGETS adjoin adjoin_runtime EXPORT AdjoinTargets)
install(DIRECTORY include/adjoin TYPE INCLUDE)
install(EXPORT AdjoinTargets NAMESPACE Adjoin:: DESTINATION ${package_folder})
write_basic_package_version_file(AdjoinConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/AdjoinConfig.cmake cmake/AdjoinDifferentiate.cmake ${PROJECT_BINARY_DIR}/AdjoinConfigVersion.cmake
  DESTINATION ${package_folder})

file(RELATIVE_PATH PKG_CONFIG_TO_INCLUDE ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH PKG_CONFIG_TO_BIN ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_BINDIR})
configure_file(cmake/adjoin.pc.in adjoin.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/adjoin.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/adjoin)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/adjoin)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME adjoin)
set(CPACK_PACKAGE_CONTACT "The Adjoin project")
set(CPACK_PACKAGE_DESCRIPTION "Source-to-source automatic differentiation, and the header-only runtime for its output.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Parsing needs Clang's own headers, and a standard library's.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${LLVM_VERSION_MAJOR}-dev, libstdc++-12-dev | libstdc++-dev")
include(CPack)
