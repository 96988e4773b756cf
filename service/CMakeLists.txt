pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.71)
pkg_check_modules(HIREDIS REQUIRED IMPORTED_TARGET hiredis>=0.14)
find_package(Threads REQUIRED)

file(GLOB_RECURSE files CONFIGURE_DEPENDS
     dashboard/*.html dashboard/*.css dashboard/*.js dashboard/*.svg)
list(APPEND files ${PROJECT_SOURCE_DIR}/openapi.yaml)
add_custom_command(
    OUTPUT embedded_files.c
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded_files.c "-DFILES=${files}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS embed.cmake ${files}
    VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_executable(fedplan ${sources} embedded_files.c)
set_target_properties(fedplan PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(fedplan PRIVATE .)
target_compile_options(fedplan PRIVATE ${FEDPLAN_STRICT_WARNINGS})
target_link_libraries(fedplan PRIVATE
    fedplan_api PkgConfig::MICROHTTPD PkgConfig::HIREDIS Threads::Threads)
