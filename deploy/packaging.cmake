# What `cmake --install` and CPack deliver.
include(CMakePackageConfigHelpers)

# An optimised build takes the distribution's hardening flags from dpkg-dev, without which no .deb
# can be made. The build type still decides on optimisation and debugging.
function(append_distribution_flags kind property)
    execute_process(
        COMMAND ${CMAKE_COMMAND} -E env "DEB_CFLAGS_STRIP=-g -O2 -Wformat"
                "DEB_BUILD_MAINT_OPTIONS=hardening=+all optimize=-lto reproducible=-all"
                ${DPKG_BUILDFLAGS} --get ${kind}
        OUTPUT_VARIABLE flags COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(flags UNIX_COMMAND "${flags}")
    set_property(TARGET fedplan fedplan_api fedplan_lib APPEND PROPERTY ${property} ${flags})
endfunction()

find_program(DPKG_BUILDFLAGS dpkg-buildflags)
if(DPKG_BUILDFLAGS AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    append_distribution_flags(CPPFLAGS COMPILE_OPTIONS)
    append_distribution_flags(CFLAGS COMPILE_OPTIONS)
    append_distribution_flags(LDFLAGS LINK_OPTIONS)
endif()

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
# Only the .deb holds this, so that an install under any prefix leaves /etc alone.
install(FILES deploy/deb/default DESTINATION /etc/default RENAME fedplan
        COMPONENT settings EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The fedplan project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_INSTALL_CMAKE_PROJECTS
    ${PROJECT_BINARY_DIR} fedplan ALL / ${PROJECT_BINARY_DIR} fedplan settings /)
set(CPACK_PACKAGE_DESCRIPTION_FILE ${PROJECT_SOURCE_DIR}/deploy/deb/description)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles preinst postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/deploy/deb/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# libfedplan is static, so a program that links it links hwloc too. The server does not need this.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libhwloc-dev)
include(CPack)
