find_package(Catch2 3 REQUIRED)

# lanewise_add_test(NAME SOURCES files... KERNELS files... LIBRARIES targets...) builds tests/NAME_test.
function(lanewise_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;KERNELS;LIBRARIES")
    add_executable(${name}_test ${arg_SOURCES})
    if(arg_KERNELS)
        lanewise_add_kernels(${name}_test ${arg_KERNELS})
    endif()
    target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${name}_test PRIVATE lanewise_message Catch2::Catch2WithMain ${arg_LIBRARIES})
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    # Catch2's exit status when it skips every case.
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 4)
endfunction()

add_subdirectory(compiler)
add_subdirectory(runtime)
add_subdirectory(device)
add_subdirectory(formats)
add_subdirectory(llm)
add_subdirectory(cli)
