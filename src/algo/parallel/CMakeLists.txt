lanewise_add_algo(parallel SOURCES operands.cpp KERNELS sort.cpp steps.cpp)
