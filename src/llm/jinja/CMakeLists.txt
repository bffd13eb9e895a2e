find_package(utf8proc REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_jinja STATIC ${sources})
target_link_libraries(lanewise_jinja PUBLIC lanewise_formats PRIVATE utf8proc::utf8proc)
lanewise_join_sources(lanewise_jinja)
