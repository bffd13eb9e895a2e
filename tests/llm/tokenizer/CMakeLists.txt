find_package(ZLIB REQUIRED)

lanewise_add_test(tokenizer SOURCES files_test.cpp vectors_test.cpp LIBRARIES lanewise_tokenizer lanewise_formats ZLIB::ZLIB)
target_compile_options(tokenizer_test PRIVATE -O0)
