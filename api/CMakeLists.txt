pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson>=2.13)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1>=0.2)

file(GLOB launcher CONFIGURE_DEPENDS python/fedplan/_launcher/*.py)
add_custom_command(
    OUTPUT launcher_files.c
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=launcher_files.c "-DFILES=${launcher}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_launcher.cmake
    DEPENDS embed_launcher.cmake ${launcher}
    VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c endpoints/*.c import/*.c)
add_library(fedplan_api STATIC ${sources} launcher_files.c)
target_include_directories(fedplan_api PUBLIC include PRIVATE . src)
target_compile_definitions(fedplan_api PUBLIC FEDPLAN_VERSION="${PROJECT_VERSION}")
target_compile_options(fedplan_api PRIVATE ${FEDPLAN_STRICT_WARNINGS})
target_link_libraries(fedplan_api PUBLIC fedplan_lib PRIVATE PkgConfig::JANSSON PkgConfig::YAML m)
