add_library(lanewise_engine STATIC
    forward.cpp model.cpp weights/arena.cpp weights/device_weights.cpp weights/packer.cpp workspace.cpp)
lanewise_add_kernels(lanewise_engine
    kernels/attention.cpp kernels/projection.cpp kernels/residual.cpp kernels/sampling.cpp)
target_link_libraries(lanewise_engine PUBLIC lanewise::core lanewise_checkpoint)
