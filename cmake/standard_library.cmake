# Sets `result` to the release of the libstdc++ that the project's C++ compiler uses, or to 0 if it uses another library.
function(lanewise_libstdcxx_release result)
    separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS}")
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${flags} -E -dM -include cstddef -x c++ /dev/null
        OUTPUT_VARIABLE macros ERROR_QUIET)
    set(${result} 0 PARENT_SCOPE)
    if(macros MATCHES "#define _GLIBCXX_RELEASE ([0-9]+)")
        set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
    endif()
endfunction()
