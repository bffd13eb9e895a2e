find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(name container cross hosts wgpu_release workflow)
    add_test(NAME platforms_${name} COMMAND Python3::Interpreter -B -m unittest --verbose ${name}_test
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(platforms_${name} PROPERTIES
        ENVIRONMENT "LANEWISE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
# With cold caches it is among the longest, which start first.
set_tests_properties(platforms_cross PROPERTIES COST 80)

# Never built here: it gives the program an entry in compile_commands.json, for editors and clang-tidy.
add_library(platform_conventions OBJECT EXCLUDE_FROM_ALL conventions.cpp)
target_link_libraries(platform_conventions PRIVATE lanewise_message)

# What other platforms are compared with.
add_executable(platform_files files.cpp)
target_link_libraries(platform_files PRIVATE lanewise_scene)
set_target_properties(platform_files PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

lanewise_add_test(snow_globe SOURCES snow_globe_test.cpp LIBRARIES snow_globe ${LANEWISE_XCB_LIBRARY})
set_target_properties(snow_globe_test PROPERTIES
    TEST_LAUNCHER "${Python3_EXECUTABLE};-B;${PROJECT_SOURCE_DIR}/tests/cli/x_server.py")
