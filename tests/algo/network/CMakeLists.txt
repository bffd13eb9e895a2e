lanewise_add_algo_test(network
    SOURCES activation_test.cpp attention_test.cpp convolution_test.cpp pooling_test.cpp rows_test.cpp
    LIBRARIES lanewise_algo_attention lanewise_algo_convolution)
lanewise_join_sources(algo_network_test)
