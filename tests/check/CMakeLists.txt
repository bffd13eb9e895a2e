set(LANEWISE_TARGETS check)

lanewise_add_test(check
    KERNELS benchmarks_test.cpp device_test.cpp memory_test.cpp ordering_test.cpp race_test.cpp waiting_test.cpp
    LIBRARIES runtime_test_static_library)
# The tests embed their own text, to see which lines a report names.
target_compile_options(check_test PRIVATE -Wno-c23-extensions)

# These objects have check images, and the linker takes them in place of the library's own.
file(GLOB engine_kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/llm/engine/kernels/*.cpp)
lanewise_add_test(check_engine SOURCES engine_test.cpp KERNELS ${engine_kernels} LIBRARIES engine_reference)
