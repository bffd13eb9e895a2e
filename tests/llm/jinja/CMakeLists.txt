# These files are built into the test, which then runs from a package too.
foreach(file conversations.json jinja_oracle.py language_cases.txt)
    file(READ ${file} contents)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(CONFIGURE OUTPUT ${file}.inc CONTENT "R\"embedded(@contents@)embedded\"" @ONLY)
endforeach()

lanewise_add_test(jinja
    SOURCES guarantees_test.cpp oracle_test.cpp ${PROJECT_SOURCE_DIR}/src/cli/process.cpp
    LIBRARIES lanewise_jinja)
target_include_directories(jinja_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(jinja_test PRIVATE -O0)
