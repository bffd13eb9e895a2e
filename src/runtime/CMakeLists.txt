find_package(Threads REQUIRED)
find_path(LANEWISE_WGPU_INCLUDE wgpu.h REQUIRED)

# Each folder is compiled as one file.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "runtime_${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

add_library(lanewise_core STATIC ${sources})
add_library(lanewise::core ALIAS lanewise_core)
target_link_libraries(lanewise_core PUBLIC lanewise_message lanewise_wgsl_interface Threads::Threads ${CMAKE_DL_LIBS})
# The files are small and share their headers, so together they compile several times faster than apart.
set_target_properties(lanewise_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

# Never built: it gives each file its own entry in compile_commands.json, for editors and clang-tidy.
add_library(lanewise_core_files OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(lanewise_core_files PRIVATE lanewise_message)

foreach(target lanewise_core lanewise_core_files)
    target_include_directories(${target} SYSTEM PRIVATE ${LANEWISE_WGPU_INCLUDE})
endforeach()

# For programs that include <lanewise/raw/webgpu.hpp>. Any other finds wgpu-native at run time, and only if it needs it.
if(CMAKE_CROSSCOMPILING)
    return()
endif()
find_library(LANEWISE_WGPU_LIBRARY wgpu_native REQUIRED)
add_library(lanewise_wgpu_native SHARED IMPORTED GLOBAL)
set_target_properties(lanewise_wgpu_native PROPERTIES IMPORTED_LOCATION ${LANEWISE_WGPU_LIBRARY} IMPORTED_NO_SONAME ON
    INTERFACE_INCLUDE_DIRECTORIES ${LANEWISE_WGPU_INCLUDE})
add_library(lanewise_webgpu INTERFACE)
add_library(lanewise::webgpu ALIAS lanewise_webgpu)
target_link_libraries(lanewise_webgpu INTERFACE lanewise_core lanewise_wgpu_native)
