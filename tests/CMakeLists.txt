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

file(GLOB memory_store CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/service/stats/store_memory*.c)
add_library(test_host STATIC api/host.c ${memory_store})
target_include_directories(test_host
    PUBLIC . ${PROJECT_SOURCE_DIR}/api ${PROJECT_SOURCE_DIR}/api/src
    PRIVATE ${PROJECT_SOURCE_DIR}/service)
target_compile_definitions(test_host PUBLIC TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_host PUBLIC fedplan_api PkgConfig::JANSSON)

add_suites(api test_host)
target_link_options(api_test_allocation_failures PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)

add_executable(describe_routes api/describe_routes.c)
target_link_libraries(describe_routes PRIVATE test_host)

# Built by fuzz/run, with clang.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(source ${fuzzers})
    cmake_path(GET source STEM stem)
    add_executable(${stem} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${stem} PRIVATE test_host -fsanitize=fuzzer)
endforeach()

# These two turn the search for lists of numbers off and on: see api/two_readers.h.
foreach(target api_test_number_lists fuzz_number_lists)
    if(TARGET ${target})
        target_link_options(${target} PRIVATE LINKER:--wrap=api_find_number_lists)
    endif()
endforeach()
