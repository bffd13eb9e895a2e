# A user's project, for GCC: kernels in a static library, in a shared one, and beside a host file in the program.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

set(LANEWISE_TARGETS cpu wgsl)
if(URL)
    include(FetchContent)
    # This puts Lanewise's build where `./dev` has it, so that the two share ccache's entries.
    FetchContent_Declare(lanewise GIT_REPOSITORY ${URL} GIT_TAG main SOURCE_DIR ${FETCHED} BINARY_DIR ${FETCHED})
    FetchContent_MakeAvailable(lanewise)
else()
    find_package(lanewise 0.1 REQUIRED COMPONENTS core)
endif()

# Clang refuses some of these, ignores some, and for others makes objects that GCC cannot link.
add_compile_options(-Wall -Wextra -Werror -Wlogical-op -Wshadow=local -fconcepts-diagnostics-depth=2 -fipa-pta
    -fno-var-tracking-assignments -mno-direct-extern-access -fstack-protector-strong -flto=auto)

add_library(in_static STATIC)
lanewise_add_kernels(in_static in_static.cpp)
add_library(in_shared SHARED)
lanewise_add_kernels(in_shared in_shared.cpp)
add_executable(consumer main.cpp)
lanewise_add_kernels(consumer in_program.cpp)

target_link_libraries(in_static PRIVATE lanewise::core)
target_link_libraries(in_shared PRIVATE lanewise::core)
target_link_libraries(consumer PRIVATE in_static in_shared lanewise::core)

if(TRIANGLE)
    add_executable(triangle ${TRIANGLE})
    target_link_libraries(triangle PRIVATE lanewise::gfx)
    # The example leaves fields to their defaults.
    target_compile_options(triangle PRIVATE -Wno-missing-field-initializers)
    add_executable(image_size image_size.cpp)
    target_link_libraries(image_size PRIVATE lanewise::scene)
endif()
