# usage: cmake -P route_kernels.cmake -- TOOLS LANEWISE_CC FLAG N LAUNCHER... COMPILER ARGUMENTS...
# As ../route_kernels.sh, for hosts that may have no shell, and have no installation to tell lanewise-cc its tools.
cmake_minimum_required(VERSION 3.25)

set(first 8)
math(EXPR compiler "${first} + ${CMAKE_ARGV7}")
math(EXPR last "${CMAKE_ARGC} - 1")

set(has_kernels OFF)
foreach(index RANGE ${first} ${last})
    if(CMAKE_ARGV${index} STREQUAL "-DLANEWISE_KERNEL_FILE")
        set(has_kernels ON)
    endif()
endforeach()

# Words are passed by reference, since a list would split or join those that hold ';' or '['.
set(command "")
foreach(index RANGE ${first} ${last})
    if(has_kernels AND index EQUAL compiler)
        string(APPEND command [[ "${CMAKE_ARGV5}" "${CMAKE_ARGV6}"]])
    else()
        string(APPEND command " \"\${CMAKE_ARGV${index}}\"")
    endif()
endforeach()

if(has_kernels)
    set(ENV{LANEWISE_CLANG} "${CMAKE_ARGV4}/bin/clang++")
    if(CMAKE_HOST_WIN32)
        set(ENV{LANEWISE_CLANG} "$ENV{LANEWISE_CLANG}.exe")
    endif()
    set(ENV{LANEWISE_LIBDEVICE} "${CMAKE_ARGV4}/nvvm/libdevice/libdevice.10.bc")
    set(ENV{CCACHE_COMPILERTYPE} clang)
    set(ENV{CCACHE_COMPILERCHECK} content)
endif()
cmake_language(EVAL CODE "execute_process(COMMAND ${command} COMMAND_ERROR_IS_FATAL ANY)")
