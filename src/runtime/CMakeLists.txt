find_package(Threads REQUIRED)
set(LANEWISE_WGPU_ARCHIVE "" CACHE FILEPATH "A static wgpu-native to link, where none can be loaded at run time")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
if(EMSCRIPTEN)
    list(FILTER sources EXCLUDE REGEX "^(check|cpu|cuda|host/system)/|^webgpu/(exit|library|native|survey|vulkan)\\.")
    list(APPEND sources cpu/memory.cpp)
else()
    list(FILTER sources EXCLUDE REGEX "^browser/")
    find_path(LANEWISE_WGPU_INCLUDE wgpu.h REQUIRED)
endif()

# Each folder is compiled as one file.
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

if(EMSCRIPTEN OR LANEWISE_WGPU_ARCHIVE)
    target_compile_definitions(lanewise_core PUBLIC LANEWISE_LINKS_WGPU)
    target_compile_definitions(lanewise_core_files PRIVATE LANEWISE_LINKS_WGPU)
    target_link_libraries(lanewise_core PUBLIC ${LANEWISE_WGPU_ARCHIVE})
endif()
if(EMSCRIPTEN)
    set(library ${CMAKE_CURRENT_SOURCE_DIR}/browser/library.js)
    # A coroutine that awaits in a loop needs tail calls, or its stack grows. No other call may be one: LLVM 21 then
    # frees the frame that holds a struct passed by value.
    target_compile_options(lanewise_core PUBLIC -mtail-call -fno-optimize-sibling-calls)
    target_link_options(lanewise_core PUBLIC -sUSE_WEBGPU -Wno-deprecated --js-library=${library})
    set_property(TARGET lanewise_core PROPERTY INTERFACE_LINK_DEPENDS ${library})
endif()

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
