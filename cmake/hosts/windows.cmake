# The tools' libraries have Microsoft's ABI, so Clang uses the headers and libraries of Visual Studio, which it finds.

set(CMAKE_C_COMPILER ${LANEWISE_TOOLS}/bin/clang.exe CACHE FILEPATH "")
set(CMAKE_CXX_COMPILER ${LANEWISE_TOOLS}/bin/clang++.exe CACHE FILEPATH "")
set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreadedDLL)
string(APPEND CMAKE_CXX_FLAGS_INIT " -D_CRT_SECURE_NO_WARNINGS")
# For arithmetic on halves and on 128 bits. The main thread gets the stack that it has on Linux.
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -rtlib=compiler-rt -Xlinker /stack:8388608")
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT
    " -Xlinker /MANIFEST:EMBED -Xlinker \"/MANIFESTINPUT:${CMAKE_CURRENT_LIST_DIR}/../cross/utf8.manifest\"")
set(CMAKE_PROJECT_lanewise_INCLUDE ${CMAKE_CURRENT_LIST_DIR}/static_llvm.cmake)

# The runtime does not search PATH.
file(COPY ${LANEWISE_TOOLS}/bin/wgpu_native.dll DESTINATION ${CMAKE_BINARY_DIR}/bin)
