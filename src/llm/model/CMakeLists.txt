add_library(lanewise_llm STATIC loaded_model.cpp model.cpp)
add_library(lanewise::llm ALIAS lanewise_llm)
target_link_libraries(lanewise_llm PUBLIC lanewise_chat lanewise_generation lanewise_hub)
lanewise_join_sources(lanewise_llm)
