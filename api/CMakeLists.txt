pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson>=2.13)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1>=0.2)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c endpoints/*.c import/*.c)
add_library(fedplan_api STATIC ${sources})
target_include_directories(fedplan_api PUBLIC include PRIVATE . src)
target_compile_definitions(fedplan_api PUBLIC FEDPLAN_VERSION="${PROJECT_VERSION}")
target_compile_options(fedplan_api PRIVATE ${FEDPLAN_STRICT_WARNINGS})
target_link_libraries(fedplan_api PUBLIC fedplan_lib PRIVATE PkgConfig::JANSSON PkgConfig::YAML m)
