find_package(LLVM 21.1 REQUIRED CONFIG)
find_program(LANEWISE_CLANG clang++ HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED
    DOC "The Clang that makes the embedded bitcode; of the same release as LLVM")
find_file(LANEWISE_LIBDEVICE libdevice.10.bc HINTS ${LLVM_INSTALL_PREFIX} PATHS /usr/local/cuda
    PATH_SUFFIXES nvvm/libdevice DOC "NVIDIA's maths library, as bitcode")
if(NOT LANEWISE_LIBDEVICE AND LANEWISE_TARGETS MATCHES "sm_")
    message(FATAL_ERROR "LANEWISE_TARGETS names a PTX target, which needs NVIDIA's libdevice.10.bc, and none was found. "
        "NVIDIA has none for macOS. Leave out the targets that start with sm_.")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/driver/main\\.cpp$")
add_library(lanewise_compiler STATIC ${sources})
target_include_directories(lanewise_compiler SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(lanewise_compiler PUBLIC lanewise_message lanewise_wgsl_interface LLVM)
target_precompile_headers(lanewise_compiler PRIVATE precompiled.hpp)
# LLVM does nearly all of the work at run time, so optimising the calls into it would only slow the build.
# Without its timestamp the precompiled header is the same on every build, as ccache needs.
target_compile_options(lanewise_compiler PRIVATE -O0 "SHELL:-Xclang -fno-pch-timestamp")
# It names the files of its checkout, which may be gone, so this flag keeps ccache from giving it to another.
string(SHA256 checkout "${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}")
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/lanewise_compiler.dir/cmake_pch.hxx.cxx
    PROPERTIES COMPILE_OPTIONS -frandom-seed=${checkout})

add_executable(lanewise-cc driver/main.cpp)
add_executable(lanewise::cc ALIAS lanewise-cc)
target_link_libraries(lanewise-cc PRIVATE lanewise_compiler)

# Bodies for the C library's functions, as bitcode that lower/maths.cpp embeds.
file(GLOB c_library_sources CONFIGURE_DEPENDS lower/library/*)
foreach(triple x86_64-linux-gnu x86_64-windows-gnu x86_64-windows-msvc aarch64-linux-gnu arm64-apple-macos
        wasm64-unknown-emscripten)
    set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/c_library-${triple}.bc)
    add_custom_command(OUTPUT ${bitcode}
        COMMAND ${LANEWISE_CLANG} --no-default-config --target=${triple} -nostdinc -std=c++23 -O2
            -Xclang -disable-llvm-passes -fno-math-errno -fno-exceptions -fno-stack-protector -ffile-compilation-dir=.
            $<$<NOT:$<STREQUAL:${triple},x86_64-windows-msvc>>:-fPIC>
            -emit-llvm -c lower/library/c_library.cc -o ${bitcode}
        DEPENDS ${c_library_sources} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND c_libraries ${bitcode})
endforeach()
set_source_files_properties(lower/maths.cpp PROPERTIES OBJECT_DEPENDS "${c_libraries}"
    COMPILE_OPTIONS "--embed-dir=${CMAKE_CURRENT_BINARY_DIR};-Wno-c23-extensions")

# The maths that WGSL lacks, as bitcode that wgsl/numbers/float_functions.cpp embeds: scalar code with no tables.
# It is for one triple, whatever the host: on Mach-O its functions would get other names.
set(wgsl_library ${CMAKE_CURRENT_BINARY_DIR}/wgsl_library.bc)
file(GLOB wgsl_library_sources CONFIGURE_DEPENDS wgsl/numbers/library/*)
add_custom_command(OUTPUT ${wgsl_library}
    COMMAND ${LANEWISE_CLANG} --no-default-config --target=x86_64-linux-gnu -nostdlibinc -std=c++23 -O2
        -fno-math-errno -fno-exceptions -ffp-contract=off -fno-builtin -fno-jump-tables -fno-vectorize -fno-slp-vectorize
        -emit-llvm -c wgsl/numbers/library/wgsl_library.cc -o ${wgsl_library}
    DEPENDS ${wgsl_library_sources} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
set_source_files_properties(wgsl/numbers/float_functions.cpp PROPERTIES OBJECT_DEPENDS ${wgsl_library}
    COMPILE_OPTIONS "--embed-dir=${CMAKE_CURRENT_BINARY_DIR};-Wno-c23-extensions")

# For lanewise_add_kernels: a source file's dependencies cannot be generator expressions.
set_target_properties(lanewise-cc PROPERTIES
    LANEWISE_PATH ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lanewise-cc${CMAKE_EXECUTABLE_SUFFIX})
