lanewise_add_test(formats
    SOURCES decimal_test.cpp element_type_test.cpp files_test.cpp gguf_test.cpp idx_test.cpp json_test.cpp
        safetensors_test.cpp
    LIBRARIES lanewise_formats ZLIB::ZLIB)
lanewise_join_sources(formats_test)

add_subdirectory(scene)
add_subdirectory(fuzz)
