lanewise_add_algo_test(parallel KERNELS collectives_test.cpp reduce_scan_test.cpp select_sort_test.cpp
                       LIBRARIES lanewise_algo_parallel)
