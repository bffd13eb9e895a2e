# The SDK is Xcode's, and libc++ is that of the tools.

set(CMAKE_OSX_SYSROOT macosx CACHE STRING "")
set(CMAKE_OSX_DEPLOYMENT_TARGET 14.0 CACHE STRING "")
# The headers would otherwise refuse what the system's own libc++ lacks.
string(APPEND CMAKE_CXX_FLAGS_INIT " -D_LIBCPP_DISABLE_AVAILABILITY")
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -L\"${LANEWISE_TOOLS}/lib\"")
set(CMAKE_BUILD_RPATH ${LANEWISE_TOOLS}/lib)

# NVIDIA has no tools for macOS.
set(LANEWISE_TARGETS "cpu;wgsl" CACHE STRING "Targets that kernels are built for")
set(LANEWISE_LIBDEVICE "" CACHE FILEPATH "")
