find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_library(fuzz_runner STATIC host_group.cpp runner.cpp)
target_include_directories(fuzz_runner PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_runner PRIVATE lanewise::core)
add_custom_target(fuzzer DEPENDS fuzz_runner lanewise_core lanewise_wgsl_interface lanewise-cc)

# fuzz.py links as `lanewise build` does, so that its programs run on another machine.
get_directory_property(words DIRECTORY ${PROJECT_SOURCE_DIR}/src/cli DEFINITION link_flags)
list(APPEND words --sysroot=${LANEWISE_TOOLS}/x86_64-conda-linux-gnu/sysroot -Wl,-rpath,${LANEWISE_TOOLS}/lib)
foreach(library fuzz_runner lanewise_core lanewise_wgsl_interface lanewise_message)
    list(APPEND words $<TARGET_FILE:${library}>)
endforeach()
list(JOIN words "\"\n\"" lines)
file(GENERATE OUTPUT link_flags CONTENT "\"${lines}\"\n")

add_test(NAME fuzz COMMAND Python3::Interpreter -B -m unittest --verbose fuzz_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(fuzz PROPERTIES ENVIRONMENT LANEWISE_BUILD=${PROJECT_BINARY_DIR})
