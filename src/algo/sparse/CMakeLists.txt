lanewise_add_algo(sparse KERNELS sparse.cpp LIBRARIES lanewise_algo_segments)
