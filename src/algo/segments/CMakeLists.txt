lanewise_add_algo(segments KERNELS merge_path.cpp)
