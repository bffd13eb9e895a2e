# The SDK is Xcode's, and libc++ is that of the tools.

set(CMAKE_OSX_SYSROOT macosx CACHE STRING "")
set(CMAKE_OSX_DEPLOYMENT_TARGET 14.0 CACHE STRING "")
# The headers would otherwise refuse what the system's own libc++ lacks.
string(APPEND CMAKE_CXX_FLAGS_INIT " -D_LIBCPP_DISABLE_AVAILABILITY")
# For NAN, as in ../cross/xcode_sdk.cmake.
string(APPEND CMAKE_CXX_FLAGS_INIT " -Xclang -fno-cxx-modules")
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -L\"${LANEWISE_TOOLS}/lib\"")
# Mach-O lets no weak symbol stay undefined, as the one that holds this path may on Linux.
add_compile_definitions("LANEWISE_WGPU_LIBRARY=\"${LANEWISE_TOOLS}/lib/libwgpu_native.dylib\"")
set(CMAKE_BUILD_RPATH ${LANEWISE_TOOLS}/lib)

# NVIDIA has no tools for macOS.
set(LANEWISE_TARGETS "cpu;wgsl" CACHE STRING "Targets that kernels are built for")
set(LANEWISE_LIBDEVICE "" CACHE FILEPATH "")
