set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
include(${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake)
use_toolchain(x86_64-w64-mingw32)

set(CMAKE_SYSROOT ${LANEWISE_CROSS_TOOLS}/x86_64-w64-mingw32/sysroot/usr)
set(CMAKE_RC_COMPILER ${LANEWISE_CROSS_TOOLS}/bin/x86_64-w64-mingw32-windres)
set(CMAKE_C_FLAGS_INIT --no-default-config)
# GCC built libstdc++, and emulates thread-local variables.
set(CMAKE_CXX_FLAGS_INIT "--no-default-config -femulated-tls -nostdinc++ -isystem \"${gcc}/include/c++\"")
string(APPEND CMAKE_CXX_FLAGS_INIT " -isystem \"${gcc}/include/c++/x86_64-w64-mingw32\"")
# The main thread gets the stack that it has on Linux.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -L\"${gcc}\" -Wl,--stack,8388608")
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT
    " -Wl,-Xlink=/manifest:embed \"-Wl,-Xlink=/manifestinput:${CMAKE_CURRENT_LIST_DIR}/utf8.manifest\"")
