# Makes pip's build the same as that of `./dev`, so that the two share the compiler's cache.

set(CMAKE_C_COMPILER ${LANEWISE_TOOLS}/bin/clang CACHE FILEPATH "" FORCE)
set(CMAKE_CXX_COMPILER ${LANEWISE_TOOLS}/bin/clang++ CACHE FILEPATH "" FORCE)
if(EXISTS ${LANEWISE_TOOLS}/bin/ccache)
    execute_process(
        COMMAND bash -c [[root=$PWD && source scripts/environment.sh && source scripts/build.sh && ccache_settings]]
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} OUTPUT_VARIABLE settings OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(REPLACE "\n" ";" settings "${settings}")
    set(CMAKE_CXX_COMPILER_LAUNCHER env ${settings} ${LANEWISE_TOOLS}/bin/ccache)
    # As share_precompiled_headers does in scripts/build.sh.
    file(WRITE ${CMAKE_BINARY_DIR}/src/compiler/CMakeFiles/lanewise_compiler.dir/cmake_pch.hxx.pch.sum "constant\n")
endif()
