file(GLOB shaders CONFIGURE_DEPENDS shaders/*.wgsl)
# Each NAME.wgsl is gfx::shaders::NAME. The header is made now, since clang-tidy may run before any build.
list(TRANSFORM shaders REPLACE ".*/(.*)\\.wgsl" "\\1" OUTPUT_VARIABLE names)
list(JOIN names ", " names)
file(CONFIGURE OUTPUT shaders.hpp CONTENT [[
#pragma once
#include <string_view>
namespace lanewise::gfx::shaders {
extern const std::string_view @names@;
}
]])
add_custom_command(OUTPUT shaders.cpp DEPENDS ${shaders} embed_shaders.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DSHADERS=${shaders}" -DOUTPUT=shaders.cpp
        -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_shaders.cmake)

# As in the runtime, each folder is compiled as one file.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp pbr/*.cpp webgpu/*.cpp)
if(EMSCRIPTEN)
    list(TRANSFORM sources REPLACE "^webgpu/native_window" "browser/canvas_window")
endif()
foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP gfx_${folder})
endforeach()

add_library(lanewise_gfx STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/shaders.cpp)
add_library(lanewise::gfx ALIAS lanewise_gfx)
set_target_properties(lanewise_gfx PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

# Never built: it gives each file its own entry in compile_commands.json, for editors and clang-tidy.
add_library(lanewise_gfx_files OBJECT EXCLUDE_FROM_ALL ${sources})

foreach(target lanewise_gfx lanewise_gfx_files)
    target_link_libraries(${target} PUBLIC lanewise_core lanewise_scene)
    target_include_directories(${target} SYSTEM PRIVATE ${LANEWISE_WGPU_INCLUDE} ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
