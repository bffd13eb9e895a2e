file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
find_program(LANEWISE_PTXAS ptxas)
lanewise_add_test(compiler SOURCES ${sources} LIBRARIES lanewise_compiler)
add_dependencies(compiler_test lanewise-cc)
target_precompile_headers(compiler_test REUSE_FROM lanewise_compiler)
# The same code model and optimisation level as the precompiled header.
target_compile_options(compiler_test PRIVATE -O0 -fPIC)
target_compile_definitions(compiler_test PRIVATE
    LANEWISE_CC="$<TARGET_FILE:lanewise-cc>" LANEWISE_LIBDEVICE="${LANEWISE_LIBDEVICE}"
    LANEWISE_PTXAS="${LANEWISE_PTXAS}")

add_subdirectory(abi)
add_subdirectory(linking)
