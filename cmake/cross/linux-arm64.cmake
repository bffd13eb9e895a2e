set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
include(${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake)
use_toolchain(aarch64-conda-linux-gnu)

set(CMAKE_SYSROOT ${LANEWISE_CROSS_TOOLS}/aarch64-conda-linux-gnu/sysroot)
set(CMAKE_C_FLAGS_INIT "--no-default-config --gcc-install-dir=\"${gcc}\"")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc")
