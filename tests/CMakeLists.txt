pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Each FOLDER/test_*.c is one cmocka suite.
function(add_suites folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/test_*.c)
    foreach(source ${sources})
        cmake_path(GET source STEM stem)
        add_executable(${folder}_${stem} ${source})
        target_include_directories(${folder}_${stem} PRIVATE . ${PROJECT_SOURCE_DIR}/lib/src)
        target_link_libraries(${folder}_${stem} PRIVATE ${ARGN} PkgConfig::CMOCKA m)
        add_test(NAME ${folder}_${stem} COMMAND ${folder}_${stem})
    endforeach()
endfunction()

add_suites(lib fedplan_lib)

# What reaches into the API's private headers.
add_library(api_insider INTERFACE)
target_include_directories(api_insider INTERFACE
    ${PROJECT_SOURCE_DIR}/api ${PROJECT_SOURCE_DIR}/api/src)
target_link_libraries(api_insider INTERFACE fedplan_api PkgConfig::JANSSON)

add_executable(describe_routes api/describe_routes.c)
target_link_libraries(describe_routes PRIVATE api_insider)
