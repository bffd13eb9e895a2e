lanewise_add_test(nn SOURCES files_test.cpp gradients_test.cpp operations_test.cpp optimiser_test.cpp trainer_test.cpp
    LIBRARIES lanewise_nn)
lanewise_join_sources(nn_test)
add_test(NAME nn_on_check COMMAND nn_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(nn_on_check PROPERTIES ENVIRONMENT LANEWISE_DEVICE=check)

lanewise_add_test(dist SOURCES dist_test.cpp LIBRARIES lanewise_dist)

# What reference.py compares with PyTorch.
add_executable(ten_steps ten_steps.cpp)
target_link_libraries(ten_steps PRIVATE lanewise_nn)
set_target_properties(ten_steps PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(nn_test PRIVATE -O0 -Wno-c23-extensions)
