lanewise_add_algo(attention SOURCES attention.cpp KERNELS deltas.cpp plain.cpp tensor_backward.cpp tensor_forward.cpp
    LIBRARIES lanewise_algo_network)
