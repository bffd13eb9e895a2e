file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_checkpoint STATIC ${sources})
target_link_libraries(lanewise_checkpoint PUBLIC lanewise_formats)
lanewise_join_sources(lanewise_checkpoint)
