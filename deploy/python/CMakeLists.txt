# Builds the program for the wheel fedplan-engine. pyproject.toml starts this.
cmake_minimum_required(VERSION 3.22)
project(fedplan_engine LANGUAGES C)

# pip shows a failed build's last lines, so all that is missing is named at once.
find_package(PkgConfig)
set(modules libmicrohttpd jansson hwloc hiredis yaml-0.1)
set(debian_packages libmicrohttpd-dev libjansson-dev libhwloc-dev libhiredis-dev libyaml-dev)
if(NOT PKG_CONFIG_FOUND)
    message(FATAL_ERROR "fedplan-engine needs pkg-config. On Debian or Ubuntu: apt install pkg-config")
endif()
foreach(module package IN ZIP_LISTS modules debian_packages)
    pkg_check_modules(has_${module} QUIET ${module})
    if(NOT has_${module}_FOUND)
        string(APPEND missing " ${module}")
        string(APPEND to_install " ${package}")
    endif()
endforeach()
if(missing)
    message(FATAL_ERROR " fedplan-engine needs these libraries, with their headers:${missing}\n"
                        " On Debian or Ubuntu: apt install${to_install}\n"
                        " With no root, install the wheels that deploy/wheels makes.")
endif()

set(BUILD_TESTING OFF CACHE BOOL "")
add_subdirectory(../.. fedplan)
# deploy/wheels puts the libraries in lib/. An RPATH, unlike a RUNPATH, also finds the libraries
# that those need, and wins over the LD_LIBRARY_PATH that a cluster's modules set.
set_target_properties(fedplan PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
set_property(TARGET fedplan APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)
install(TARGETS fedplan DESTINATION fedplan_engine COMPONENT engine)
