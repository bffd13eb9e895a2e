function(add_kernel_library name kind file)
    add_library(${name} ${kind})
    lanewise_add_kernels(${name} ${file})
    target_link_libraries(${name} PUBLIC lanewise::core)
endfunction()

add_kernel_library(runtime_test_kernels STATIC kernels.cpp)
add_kernel_library(runtime_test_static_library STATIC static_library.cpp)
add_kernel_library(runtime_test_shared_library SHARED shared_library.cpp)

lanewise_add_test(runtime
    SOURCES buffer_test.cpp coroutine_test.cpp stream_test.cpp
    KERNELS launch_test.cpp
    LIBRARIES runtime_test_kernels runtime_test_static_library runtime_test_shared_library)
lanewise_join_sources(runtime_test)
lanewise_add_test(runtime_host SOURCES host_test.cpp LIBRARIES lanewise::core)
lanewise_add_test(runtime_wgsl SOURCES wgsl_test.cpp LIBRARIES lanewise::webgpu)

# Each of these needs a process of its own.
lanewise_add_test(runtime_exit SOURCES exit_test.cpp LIBRARIES runtime_test_kernels)
lanewise_add_test(runtime_cuda_mock SOURCES cuda_backend_test.cpp mock_driver.cpp LIBRARIES lanewise::core)
lanewise_add_test(runtime_webgpu_loss SOURCES webgpu_loss_test.cpp LIBRARIES lanewise::webgpu)

add_subdirectory(async)
add_subdirectory(cuda)
