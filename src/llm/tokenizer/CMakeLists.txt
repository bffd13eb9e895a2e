find_package(PCRE2 10.45 CONFIG REQUIRED COMPONENTS 8BIT)
find_package(simdjson REQUIRED)
find_package(utf8proc REQUIRED)

add_library(lanewise_tokenizer STATIC
    added_tokens.cpp
    byte_pair_model.cpp
    definition.cpp
    gguf_reader.cpp
    gguf_steps.cpp
    gguf_vocabulary.cpp
    json_reader.cpp
    json_settings.cpp
    json_steps.cpp
    json_tables.cpp
    llama2c_reader.cpp
    marked_text.cpp
    model_reader.cpp
    normalizer.cpp
    pre_tokenizer.cpp
    regex.cpp
    spelling.cpp
    split_rules.cpp
    text_stream.cpp
    utf8.cpp)
target_link_libraries(lanewise_tokenizer
    PUBLIC lanewise_message
    PRIVATE lanewise_formats PCRE2::8BIT simdjson::simdjson utf8proc::utf8proc)
lanewise_join_sources(lanewise_tokenizer)
