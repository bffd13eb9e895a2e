# Browsers. LANEWISE_CROSS_TOOLS is the folder that scripts/web.sh makes.
# Code has 64-bit pointers, as on every other platform, and the linker lowers them to the 32 bits that all browsers run.

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LANEWISE_CROSS_TOOLS)
if(NOT EXISTS ${LANEWISE_CROSS_TOOLS}/em++)
    message(FATAL_ERROR "LANEWISE_CROSS_TOOLS is '${LANEWISE_CROSS_TOOLS}', which has no em++. `./dev web` sets it up.")
endif()

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm64)
set(EMSCRIPTEN ON)
set(CMAKE_SYSROOT ${LANEWISE_CROSS_TOOLS}/sysroot)
set(CMAKE_C_COMPILER_TARGET wasm64-unknown-emscripten)
set(CMAKE_CXX_COMPILER_TARGET wasm64-unknown-emscripten)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_EXECUTABLE_SUFFIX_CXX .js)

set(CMAKE_C_FLAGS_INIT "--no-default-config -DEMSCRIPTEN -fvisibility=hidden -fwasm-exceptions -mllvm -wasm-enable-sjlj")
string(APPEND CMAKE_C_FLAGS_INIT " -Xclang -iwithsysroot/include/compat")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -fexperimental-library")
set(CMAKE_CXX_LINK_EXECUTABLE "\"${LANEWISE_CROSS_TOOLS}/em++\" -sMEMORY64=2 -fwasm-exceptions -sSUPPORT_LONGJMP=wasm \
-Wno-version-check <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
