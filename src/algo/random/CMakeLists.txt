lanewise_add_algo(random KERNELS random.cpp)
