# lanewise-cc exports the PTX and ptxas assembles it. The tests carry both, so that they run where neither tool is.
find_program(LANEWISE_PTXAS ptxas REQUIRED)
file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/include/*.hpp)
function(export_ptx source output)
    add_custom_command(OUTPUT ${output}
        COMMAND lanewise-cc -std=c++23 -O2 -I${PROJECT_SOURCE_DIR}/include --lanewise-emit=ptx --lanewise-arch=sm_75
            -c ${source} -o ${output}
        DEPENDS ${source} ${headers} lanewise-cc VERBATIM)
endfunction()
export_ptx(${PROJECT_SOURCE_DIR}/examples/export_add.cpp add.ptx)
export_ptx(${CMAKE_CURRENT_SOURCE_DIR}/exported_kernels.cpp kernels.ptx)
add_custom_command(OUTPUT kernels.cubin COMMAND ${LANEWISE_PTXAS} -arch=sm_90 kernels.ptx -o kernels.cubin
    DEPENDS kernels.ptx VERBATIM)

# Never built: it gives the file its entry in compile_commands.json.
add_library(exported_kernels OBJECT EXCLUDE_FROM_ALL exported_kernels.cpp)
target_link_libraries(exported_kernels PRIVATE lanewise::core)

set(carried add.ptx kernels.ptx kernels.cubin)
list(TRANSFORM carried PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_library(exported_code STATIC exported_code.cpp ${carried})
set_source_files_properties(exported_code.cpp PROPERTIES OBJECT_DEPENDS "${carried}"
    COMPILE_OPTIONS "--embed-dir=${CMAKE_CURRENT_BINARY_DIR};-Wno-c23-extensions")

lanewise_add_test(cuda_raw_mock SOURCES code_test.cpp mock_test.cpp ../mock_driver.cpp
    LIBRARIES exported_code lanewise::core)
lanewise_add_test(cuda_hidden_arguments_mock SOURCES hidden_arguments_test.cpp ../mock_driver.cpp
    LIBRARIES lanewise::core)
lanewise_add_test(cuda_raw SOURCES gpu_test.cpp LIBRARIES exported_code lanewise::core)

add_test(NAME example_cublas_product COMMAND cublas_product)
set_tests_properties(example_cublas_product PROPERTIES SKIP_RETURN_CODE 4)
