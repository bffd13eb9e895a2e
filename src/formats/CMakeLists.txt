find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

add_library(lanewise_formats STATIC
    atomic_file.cpp
    decimal.cpp
    element_type.cpp
    encode.cpp
    gguf/gguf.cpp
    gguf/metadata.cpp
    gguf/tensor_types.cpp
    gguf/writer.cpp
    idx.cpp
    json.cpp
    json_fault.cpp
    json_text.cpp
    json_value.cpp
    llama2c/llama2c.cpp
    mapped_file.cpp
    model_format.cpp
    parallel.cpp
    safetensors/safetensors.cpp
    safetensors/writer.cpp
    stored_tensor.cpp
    system/posix.cpp
    system/windows.cpp)
add_library(lanewise::formats ALIAS lanewise_formats)
target_link_libraries(lanewise_formats PUBLIC lanewise_message PRIVATE simdjson::simdjson ZLIB::ZLIB)
# <windows.h> has macros for common words.
set_source_files_properties(system/windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
lanewise_join_sources(lanewise_formats)

add_subdirectory(scene)
