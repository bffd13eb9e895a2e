file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_chat STATIC ${sources})
target_link_libraries(lanewise_chat PUBLIC lanewise_jinja lanewise_tokenizer)
lanewise_join_sources(lanewise_chat)
