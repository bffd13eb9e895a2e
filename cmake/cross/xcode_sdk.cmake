# use_xcode_sdk(SDK SUFFIX) aims the tools' Clang at iOS on arm64. Xcode gives only the headers and the libraries, since
# lanewise-cc must read the compiler's bitcode.

include(${CMAKE_CURRENT_LIST_DIR}/mobile.cmake)

macro(use_xcode_sdk sdk triple_suffix)
    set(CMAKE_SYSTEM_NAME iOS)
    set(CMAKE_SYSTEM_PROCESSOR arm64)
    set(CMAKE_OSX_ARCHITECTURES arm64 CACHE STRING "")
    set(CMAKE_OSX_DEPLOYMENT_TARGET 17.0 CACHE STRING "")
    set(CMAKE_C_COMPILER_TARGET arm64-apple-ios${CMAKE_OSX_DEPLOYMENT_TARGET}${triple_suffix})
    set(CMAKE_CXX_COMPILER_TARGET ${CMAKE_C_COMPILER_TARGET})

    if(NOT IS_DIRECTORY "${CMAKE_OSX_SYSROOT}")
        execute_process(COMMAND xcrun --sdk ${sdk} --show-sdk-path
            OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE)
        if(NOT IS_DIRECTORY "${folder}")
            message(FATAL_ERROR "`xcrun` finds no SDK named ${sdk}. Build on a Mac that has Xcode 26 or later.")
        endif()
        set(CMAKE_OSX_SYSROOT "${folder}" CACHE PATH "" FORCE)
    endif()

    set(CMAKE_C_FLAGS_INIT --no-default-config)
    # Clang would prefer the libc++ beside it, which is newer than the one on a device.
    set(CMAKE_CXX_FLAGS_INIT "--no-default-config -nostdinc++ -isystem \"${CMAKE_OSX_SYSROOT}/usr/include/c++/v1\"")
    # With modules on, <math.h> of SDK 27 asks Clang's <float.h> for NAN, which release 21 does not give.
    string(APPEND CMAKE_CXX_FLAGS_INIT " -Xclang -fno-cxx-modules")
    set(CMAKE_EXE_LINKER_FLAGS_INIT "-stdlib=libc++ -Qunused-arguments -Wl,-dead_strip")
endmacro()
