# The script is built into the test, which then runs from a package too.
file(READ schema_oracle.py oracle_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS schema_oracle.py)
file(CONFIGURE OUTPUT schema_oracle.inc CONTENT "R\"script(@oracle_script@)script\"" @ONLY)

set(sources documents_test.cpp refusals_test.cpp walks_test.cpp)
lanewise_add_test(constraint SOURCES ${sources} ${PROJECT_SOURCE_DIR}/src/cli/process.cpp LIBRARIES lanewise_constraint)
set_target_properties(constraint_test PROPERTIES UNITY_BUILD ON)
target_compile_options(constraint_test PRIVATE -O0 -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

# Never built: it gives each file its own entry in compile_commands.json, for editors and clang-tidy.
add_library(constraint_test_files OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(constraint_test_files PRIVATE lanewise_constraint Catch2::Catch2WithMain)

foreach(target constraint_test constraint_test_files)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
