lanewise_add_algo_test(gemm SOURCES gemm_test.cpp transpose_test.cpp KERNELS epilogue_test.cpp
    LIBRARIES lanewise_algo_gemm)
