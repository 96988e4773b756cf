# find_package(fedplan) gives the target fedplan::fedplan.
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
pkg_check_modules(HWLOC REQUIRED QUIET IMPORTED_TARGET hwloc)
include(${CMAKE_CURRENT_LIST_DIR}/fedplan-targets.cmake)
