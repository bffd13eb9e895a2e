find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_library(LANEWISE_LIBEDIT edit REQUIRED) # It comes with libcurl, whose Kerberos needs it.
find_program(LANEWISE_PTXAS ptxas REQUIRED)
find_program(LANEWISE_NVDISASM nvdisasm REQUIRED)

# The benchmarks and `doctor` are the only commands with kernels of their own.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS bench/*.cpp doctor/trial.cpp)
list(FILTER kernel_sources EXCLUDE REGEX "/(llama_bench|llm|llm_work|perplexity|train).cpp$")
file(GLOB algo_cases CONFIGURE_DEPENDS bench/algo/cases/*.cpp)
file(GLOB first_sources command_line.cpp compilation.cpp generate.cpp link_line.cpp main.cpp model_flags.cpp
    process.cpp program_cache.cpp run.cpp system/*.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/(portable|server)/")
file(GLOB shot_sources scene_flags.cpp shot.cpp)
list(REMOVE_ITEM sources ${shot_sources} ${kernel_sources} ${algo_cases} ${first_sources} ${CMAKE_CURRENT_SOURCE_DIR}/demo_commands.cpp)

add_library(first_commands OBJECT ${first_sources})
target_include_directories(first_commands PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(first_commands PUBLIC lanewise_core lanewise_llm OpenSSL::Crypto)
lanewise_join_sources(first_commands)
add_executable(lanewise-demo demo_commands.cpp)
target_link_libraries(lanewise-demo PRIVATE first_commands)

# The Python package frames its pictures alike.
add_library(lanewise_shots STATIC ${shot_sources})
target_link_libraries(lanewise_shots PUBLIC lanewise_gfx lanewise_scene)
lanewise_join_sources(lanewise_shots)

# Never built here: it gives the files entries in compile_commands.json, for editors and clang-tidy.
add_library(portable_command_files OBJECT EXCLUDE_FROM_ALL portable/commands.cpp portable/line_editor.cpp)
target_link_libraries(portable_command_files PRIVATE lanewise_message)

add_subdirectory(server)
add_executable(lanewise ${sources})
include(${PROJECT_SOURCE_DIR}/cmake/check_images.cmake)
lanewise_add_kernels(lanewise ${kernel_sources})
target_link_libraries(lanewise PRIVATE
    first_commands lanewise_algo lanewise_gfx lanewise_nn lanewise_quantise lanewise_scene lanewise_server lanewise_shots lanewise_window
    ${LANEWISE_LIBEDIT})
lanewise_join_sources(lanewise)
# Object libraries, since nothing refers to a file of cases: it registers itself.
foreach(file IN LISTS algo_cases)
    cmake_path(GET file STEM topic)
    add_library(bench_algo_${topic} OBJECT)
    lanewise_add_kernels(bench_algo_${topic} ${file})
    target_link_libraries(bench_algo_${topic} PRIVATE lanewise_message)
    target_link_libraries(lanewise PRIVATE bench_algo_${topic})
endforeach()
set_source_files_properties(command_line.cpp PROPERTIES
    COMPILE_DEFINITIONS LANEWISE_VERSION="${PROJECT_VERSION}"
    # Optimising CLI11 takes longer than it could ever save.
    COMPILE_OPTIONS -O0)

# How `run` and `build` link. Clang's configuration files would give users' programs a search path into our
# environment, so they are left out. libstdc++'s debug information is 9 MB.
set(link_flags --no-default-config -fuse-ld=lld -static-libstdc++ -static-libgcc -pthread -ldl
    -Wl,--gc-sections,--strip-debug)
list(JOIN link_flags "\", \"" quoted_link_flags)
configure_file(toolchain.hpp.in toolchain.hpp @ONLY)
add_dependencies(lanewise lanewise_libraries)
