lanewise_add_algo(network SOURCES operands.cpp KERNELS activation.cpp column_sums.cpp norm.cpp pooling.cpp softmax.cpp)
