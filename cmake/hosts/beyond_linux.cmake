# Building on macOS or Windows: the compiler and the libraries, but not the command or an installation.

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR OR SKBUILD)
    message(FATAL_ERROR "Lanewise can be a subproject or a wheel only on Linux. See docs/development.md.")
endif()
set(LANEWISE_PARTS libraries CACHE STRING "What to configure: core or libraries")
set(LANEWISE_KERNEL_ROUTER ${CMAKE_CURRENT_LIST_DIR}/route_kernels.cmake)
if(CMAKE_HOST_WIN32)
    include(${CMAKE_CURRENT_LIST_DIR}/windows.cmake)
elseif(NOT CMAKE_TOOLCHAIN_FILE)
    include(${CMAKE_CURRENT_LIST_DIR}/macos.cmake)
endif()
