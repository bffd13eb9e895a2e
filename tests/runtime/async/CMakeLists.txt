lanewise_add_test(async
    SOURCES operation_test.cpp peer_test.cpp pool_test.cpp random_graph.cpp
    KERNELS lazy_test.cpp
    LIBRARIES runtime_test_kernels)
lanewise_join_sources(async_test)
lanewise_add_test(async_cuda_mock SOURCES cuda_mock_test.cpp random_graph.cpp ../mock_driver.cpp LIBRARIES lanewise::core)

add_test(NAME example_two_layer COMMAND two_layer)
