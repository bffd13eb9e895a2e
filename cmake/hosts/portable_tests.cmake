# The tests of a host other than Linux on x86-64, which is all that tests/ is written for: whole programs, on `cpu`.

set(wanted ON)
if(LINUX AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set(wanted OFF)
endif()
option(LANEWISE_PORTABLE_TESTS "Build the tests that suit every host" ${wanted})
if(NOT LANEWISE_PORTABLE_TESTS)
    return()
endif()

set(shared "$ENV{LANEWISE_SHARED}")
if(NOT shared)
    set(shared ${PROJECT_SOURCE_DIR}/../shared)
endif()
file(GLOB acceptance_sources ${shared}/acceptance/runs/*.cpp)

enable_testing()
add_custom_target(portable_programs)

function(lanewise_add_portable_test source expected)
    cmake_path(GET source STEM name)
    add_executable(portable_${name})
    lanewise_add_kernels(portable_${name} ${source})
    target_link_libraries(portable_${name} PRIVATE lanewise::core)
    add_dependencies(portable_programs portable_${name})
    add_test(NAME portable_${name} COMMAND portable_${name})
    set_tests_properties(portable_${name} PROPERTIES
        LABELS portable ENVIRONMENT LANEWISE_DEVICE=cpu PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

lanewise_add_portable_test(examples/vector_add.cpp "= .11 22 33 44. on")
foreach(source IN LISTS acceptance_sources ITEMS tests/platforms/conventions.cpp)
    lanewise_add_portable_test(${source} "^ok\r?\n$")
endforeach()
if(NOT acceptance_sources)
    message(NOTICE "There is no shared test material at ${shared}, so the acceptance programs are left out.")
endif()
