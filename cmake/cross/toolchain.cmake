# use_toolchain(TRIPLE) aims the tools' Clang at a platform whose libraries are in LANEWISE_CROSS_TOOLS, a conda
# environment made from scripts/cross-environment.yml. It sets `gcc` to the folder of libgcc and libstdc++.

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LANEWISE_CROSS_TOOLS)

macro(use_toolchain triple)
    file(GLOB gcc ${LANEWISE_CROSS_TOOLS}/lib/gcc/${triple}/*)
    if(NOT gcc)
        message(FATAL_ERROR "LANEWISE_CROSS_TOOLS is '${LANEWISE_CROSS_TOOLS}', which has no libraries for ${triple}. "
            "`./dev cross` sets them up.")
    endif()
    set(CMAKE_C_COMPILER_TARGET ${triple})
    set(CMAKE_CXX_COMPILER_TARGET ${triple})
endmacro()
