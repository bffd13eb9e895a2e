# The script is built into the test, which then runs from a package too.
file(READ schema_oracle.py oracle_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS schema_oracle.py)
file(CONFIGURE OUTPUT schema_oracle.inc CONTENT "R\"script(@oracle_script@)script\"" @ONLY)

lanewise_add_test(constraint
    SOURCES documents_test.cpp refusals_test.cpp walks_test.cpp ${PROJECT_SOURCE_DIR}/src/cli/process.cpp
    LIBRARIES lanewise_constraint)
target_include_directories(constraint_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(constraint_test PRIVATE -O0)
lanewise_join_sources(constraint_test)
