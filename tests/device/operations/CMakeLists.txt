lanewise_add_test(device_operations
    SOURCES format_test.cpp
    KERNELS atomic_test.cpp dynamic_shared_test.cpp global_test.cpp grid_test.cpp other_file.cpp print_test.cpp
    LIBRARIES lanewise::core)
