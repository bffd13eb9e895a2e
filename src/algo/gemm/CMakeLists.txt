lanewise_add_algo(gemm SOURCES plan.cpp KERNELS cpu_kernel.cpp gemm.cpp transpose.cpp)
