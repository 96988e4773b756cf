cmake_minimum_required(VERSION 3.22)
file(STRINGS lib/include/fedplan/version.h version REGEX "^#define FP_VERSION_[A-Z]+ [0-9]+$")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(fedplan VERSION ${version} LANGUAGES C
        DESCRIPTION "Plans federated-learning and parameter-server runs")

option(BUILD_TESTING "Build the tests" ON)
option(FEDPLAN_WERROR "Treat compiler warnings as errors" OFF)
set(FEDPLAN_SANITIZE "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_definitions(_GNU_SOURCE)
# A fused multiply-add rounds differently, and a seed must give the same bytes on each CPU.
add_compile_options(-ffp-contract=off -fstack-protector-strong -Wall -Wextra)
if(FEDPLAN_WERROR)
    add_compile_options(-Werror)
endif()
if(FEDPLAN_SANITIZE)
    add_compile_options(-fsanitize=${FEDPLAN_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${FEDPLAN_SANITIZE})
endif()
set(FEDPLAN_STRICT_WARNINGS
    -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla -Wcast-qual -Wwrite-strings
    -Wstrict-prototypes -Wmissing-prototypes -Wimplicit-fallthrough)

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)

add_subdirectory(lib)
add_subdirectory(api)
add_subdirectory(service)
include(deploy/packaging.cmake)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
