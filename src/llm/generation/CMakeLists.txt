file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_generation STATIC ${sources})
target_link_libraries(lanewise_generation PUBLIC lanewise_constraint lanewise_engine lanewise_tokenizer)
lanewise_join_sources(lanewise_generation)
