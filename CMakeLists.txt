cmake_minimum_required(VERSION 3.28)
project(lanewise VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wno-missing-designated-field-initializers -Wno-missing-field-initializers)

include(cmake/LanewiseKernels.cmake)

# What every part of the project compiles against: the public headers, and its neighbours' by their path under src/.
add_library(lanewise_headers INTERFACE)
target_include_directories(lanewise_headers INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

add_subdirectory(src/compiler)
add_subdirectory(src/runtime)
add_subdirectory(src/formats)
add_subdirectory(src/llm)
add_subdirectory(src/cli)
add_subdirectory(examples)

enable_testing()
add_subdirectory(tests)
