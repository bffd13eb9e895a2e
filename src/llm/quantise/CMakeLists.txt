file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_quantise STATIC ${sources})
target_link_libraries(lanewise_quantise PUBLIC lanewise_checkpoint PRIVATE lanewise_tokenizer)
lanewise_join_sources(lanewise_quantise)
