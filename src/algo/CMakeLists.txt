# A program that is run on `check` may call the library, so its kernels always have those images.
include(${PROJECT_SOURCE_DIR}/cmake/check_images.cmake)

add_library(lanewise_algo INTERFACE)
add_library(lanewise::algo ALIAS lanewise_algo)

# lanewise_add_algo(NAME SOURCES files... KERNELS files... LIBRARIES targets...) builds lanewise_algo_NAME.
function(lanewise_add_algo name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;KERNELS;LIBRARIES")
    add_library(lanewise_algo_${name} STATIC ${arg_SOURCES})
    if(arg_KERNELS)
        lanewise_add_kernels(lanewise_algo_${name} ${arg_KERNELS})
    endif()
    target_link_libraries(lanewise_algo_${name} PUBLIC lanewise_algo_arguments ${arg_LIBRARIES})
    set_property(TARGET lanewise_algo APPEND PROPERTY INTERFACE_LINK_LIBRARIES lanewise_algo_${name})
endfunction()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
    cmake_path(GET part PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
target_link_libraries(lanewise_algo INTERFACE lanewise_algo_arguments)
