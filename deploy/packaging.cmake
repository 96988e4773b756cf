# What `cmake --install` and CPack deliver.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fedplan)
# Relative, so that --prefix and a moved folder both work.
file(RELATIVE_PATH pkgconfig_to_include
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(deploy/fedplan.pc.in fedplan.pc @ONLY)
write_basic_package_version_file(fedplan-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS fedplan)
install(TARGETS fedplan_lib EXPORT fedplan-targets)
install(DIRECTORY lib/include/fedplan TYPE INCLUDE)
install(EXPORT fedplan-targets NAMESPACE fedplan:: DESTINATION ${package_folder})
install(FILES deploy/fedplan-config.cmake ${PROJECT_BINARY_DIR}/fedplan-config-version.cmake
        DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/fedplan.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES deploy/fedplan.service DESTINATION lib/systemd/system)
install(FILES README.md openapi.yaml TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The fedplan project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libfedplan is static, so a program that links it links hwloc too.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libhwloc-dev)
include(CPack)
