include(${PROJECT_SOURCE_DIR}/cmake/check_images.cmake)

foreach(name cublas_product group_sum matrix_product tile_product tile_softmax two_layer vector_add)
    add_executable(${name})
    lanewise_add_kernels(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE lanewise_core)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

# These have no C++ kernel, so any compiler builds them.
foreach(name wgsl_double wgsl_iterate)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE lanewise_core)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

# It has no main: `lanewise inspect` turns it into PTX. Any compiler checks it, and editors then know its flags.
add_library(export_add OBJECT export_add.cpp)
target_link_libraries(export_add PRIVATE lanewise_core)

foreach(name textured_cube triangle)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE lanewise_gfx)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

add_executable(model_viewer model_viewer.cpp)
add_executable(particles)
lanewise_add_kernels(particles particles.cpp)
foreach(name model_viewer particles)
    target_link_libraries(${name} PRIVATE lanewise_window)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
add_library(training_examples STATIC training/course.cpp training/digits.cpp training/download.cpp training/flags.cpp)
set_target_properties(training_examples PROPERTIES UNITY_BUILD ON)
target_compile_options(training_examples PRIVATE -O0)
target_link_libraries(training_examples PUBLIC lanewise_nn PRIVATE CURL::libcurl OpenSSL::Crypto)
foreach(name mnist mnist_cnn train_llama)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE training_examples)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

add_executable(ask_model ask_model.cpp)
target_link_libraries(ask_model PRIVATE lanewise_llm)
set_target_properties(ask_model PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

add_executable(custom_operation)
lanewise_add_kernels(custom_operation custom_operation.cpp)
target_link_libraries(custom_operation PRIVATE lanewise_nn)
set_target_properties(custom_operation PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

# Here only the part that the apps share, for its test.
add_subdirectory(mobile)
