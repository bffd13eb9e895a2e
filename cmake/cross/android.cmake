# Android on arm64. The tools' Clang compiles and links, since lanewise-cc must read its bitcode; the NDK gives the
# headers and the libraries.

set(CMAKE_SYSTEM_NAME Android)
# This value turns off CMake's own use of the NDK, and with that its knowledge of linkers.
set(CMAKE_SYSTEM_VERSION 1)
set(CMAKE_C_USING_LINKER_LLD -fuse-ld=lld)
set(CMAKE_CXX_USING_LINKER_LLD -fuse-ld=lld)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(LANEWISE_ANDROID_API 30)
set(CMAKE_C_COMPILER_TARGET aarch64-linux-android${LANEWISE_ANDROID_API})
set(CMAKE_CXX_COMPILER_TARGET ${CMAKE_C_COMPILER_TARGET})

set(LANEWISE_ANDROID_NDK "$ENV{ANDROID_NDK_HOME}" CACHE PATH "Android's NDK, r29 or later")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LANEWISE_ANDROID_NDK)
file(GLOB CMAKE_SYSROOT "${LANEWISE_ANDROID_NDK}/toolchains/llvm/prebuilt/*/sysroot")
file(GLOB runtime_libraries "${CMAKE_SYSROOT}/../lib/clang/*")
if(NOT CMAKE_SYSROOT OR NOT runtime_libraries)
    message(FATAL_ERROR "There is no NDK at '${LANEWISE_ANDROID_NDK}'. Set ANDROID_NDK_HOME to one of r29 or later, "
        "and configure with --fresh.")
endif()

set(CMAKE_C_FLAGS_INIT "--no-default-config -ffunction-sections -fdata-sections")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -nostdinc++ -isystem \"${CMAKE_SYSROOT}/usr/include/c++/v1\"")
# Some devices have pages of 16 KiB.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-resource-dir \"${runtime_libraries}\" -rtlib=compiler-rt -unwindlib=libunwind \
-stdlib=libc++ -static-libstdc++ -Qunused-arguments -Wl,-z,max-page-size=16384,--gc-sections")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${CMAKE_EXE_LINKER_FLAGS_INIT} -Wl,--no-undefined,--exclude-libs,ALL")

include(${CMAKE_CURRENT_LIST_DIR}/mobile.cmake)
use_mobile_defaults(android-aarch64)
