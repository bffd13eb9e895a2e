find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_program(LANEWISE_PTXAS ptxas REQUIRED)
find_program(LANEWISE_NVDISASM nvdisasm REQUIRED)

# The benchmarks are the only commands with kernels of their own.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS bench/*.cpp)
list(REMOVE_ITEM sources ${kernel_sources})
add_executable(lanewise ${sources})
lanewise_add_kernels(lanewise ${kernel_sources})
target_link_libraries(lanewise PRIVATE
    lanewise_core lanewise_engine lanewise_formats lanewise_hub lanewise_tokenizer OpenSSL::Crypto)
set_source_files_properties(command_line.cpp PROPERTIES
    COMPILE_DEFINITIONS LANEWISE_VERSION="${PROJECT_VERSION}"
    # Optimising CLI11 takes longer than it could ever save.
    COMPILE_OPTIONS -O0)

# How `run` and `build` link. Clang's configuration files would give users' programs a search path into our
# environment, so they are left out and only their sysroot is kept. libstdc++'s debug information is 9 MB.
set(link_flags --no-default-config -fuse-ld=lld -static-libstdc++ -static-libgcc -pthread -ldl
    -Wl,--gc-sections,--strip-debug)
cmake_path(GET LANEWISE_CLANG PARENT_PATH clang_folder)
set(sysroot ${clang_folder}/../x86_64-conda-linux-gnu/sysroot)
if(EXISTS ${sysroot})
    list(APPEND link_flags --sysroot=${sysroot})
endif()
list(JOIN link_flags ")\", R\"(" quoted_link_flags)
configure_file(toolchain.hpp.in toolchain.hpp.in @ONLY)
file(GENERATE OUTPUT toolchain.hpp INPUT ${CMAKE_CURRENT_BINARY_DIR}/toolchain.hpp.in)
target_include_directories(lanewise PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
