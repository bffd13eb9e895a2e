lanewise_add_test(formats
    SOURCES element_type_test.cpp files_test.cpp gguf_test.cpp json_test.cpp safetensors_test.cpp
    LIBRARIES lanewise_formats)

add_subdirectory(scene)
add_subdirectory(fuzz)
