find_package(ZLIB REQUIRED)

# The script is built into the test, which then runs from a package too.
file(READ tokenizers_oracle.py oracle_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tokenizers_oracle.py)
file(CONFIGURE OUTPUT tokenizers_oracle.inc CONTENT "R\"script(@oracle_script@)script\"" @ONLY)

lanewise_add_test(tokenizer
    SOURCES chat_test.cpp files_test.cpp oracle_test.cpp vectors_test.cpp ${PROJECT_SOURCE_DIR}/src/cli/process.cpp
    LIBRARIES lanewise_tokenizer lanewise_formats lanewise_hub ZLIB::ZLIB)
target_include_directories(tokenizer_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(tokenizer_test PRIVATE -O0)
lanewise_join_sources(tokenizer_test)
