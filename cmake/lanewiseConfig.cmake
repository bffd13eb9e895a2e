# find_package(lanewise) gives lanewise::core and the other libraries, and lanewise_add_kernels.

if(CMAKE_VERSION VERSION_LESS 3.25)
    set(lanewise_NOT_FOUND_MESSAGE "Lanewise needs CMake 3.25 or later, and this is ${CMAKE_VERSION}.")
else()
    include("${CMAKE_CURRENT_LIST_DIR}/LanewiseImport.cmake")
    lanewise_import(lanewise_NOT_FOUND_MESSAGE WANTED ${lanewise_FIND_COMPONENTS})
endif()
if(lanewise_NOT_FOUND_MESSAGE)
    set(lanewise_FOUND FALSE)
endif()
