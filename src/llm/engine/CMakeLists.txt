add_library(lanewise_engine STATIC
    capacity.cpp engine.cpp forward.cpp projection_plan.cpp single_text.cpp stages.cpp tensor_stages.cpp
    weights/arena.cpp weights/device_weights.cpp weights/packer.cpp workspace.cpp)
target_link_libraries(lanewise_engine PUBLIC lanewise::core lanewise_checkpoint)
lanewise_join_sources(lanewise_engine)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS kernels/*.cpp)
lanewise_add_kernels(lanewise_engine ${kernels})
