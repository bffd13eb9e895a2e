lanewise_add_algo_test(tile KERNELS instructions_test.cpp tile_test.cpp LIBRARIES lanewise_core)
