add_library(lanewise_checkpoint STATIC
    assemble.cpp
    blueprint.cpp
    checkpoint.cpp
    families/gpt2.cpp
    families/llama.cpp
    family.cpp
    gguf_blueprint.cpp
    hugging_face_blueprint.cpp
    model_files.cpp
    random_blocks.cpp
    random_model.cpp
    refusal.cpp
    rope.cpp
    summary.cpp
    tensor_stock.cpp
    transpose.cpp)
target_link_libraries(lanewise_checkpoint PUBLIC lanewise_formats)
