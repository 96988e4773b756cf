pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.4)

file(GLOB sources CONFIGURE_DEPENDS src/*/*.c)
add_library(fedplan_lib STATIC ${sources})
set_target_properties(fedplan_lib PROPERTIES OUTPUT_NAME fedplan EXPORT_NAME fedplan)
target_include_directories(fedplan_lib PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
target_compile_options(fedplan_lib PRIVATE ${FEDPLAN_STRICT_WARNINGS} -fno-semantic-interposition)
target_link_libraries(fedplan_lib PRIVATE PkgConfig::HWLOC m)
