# What the compiler and the runtime agree on about WGSL images.
add_library(lanewise_wgsl_interface STATIC bindings.cpp manifest.cpp)
target_link_libraries(lanewise_wgsl_interface PUBLIC lanewise_message)
