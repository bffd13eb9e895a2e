lanewise_add_algo(convolution SOURCES convolution.cpp KERNELS implicit.cpp unfolded.cpp
    LIBRARIES lanewise_algo_gemm lanewise_algo_network)
