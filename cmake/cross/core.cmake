# A build for another platform, with the lanewise-cc of a build for this one. Only what a program links gets built.

set(LANEWISE_HOST_COMPILER ${PROJECT_SOURCE_DIR}/build/bin/lanewise-cc CACHE FILEPATH "A lanewise-cc that runs here")
set(LANEWISE_PROGRAMS ${PROJECT_SOURCE_DIR}/examples/vector_add.cpp CACHE STRING "Source files, each a whole program")
set(LANEWISE_APP "$ENV{LANEWISE_APP}" CACHE PATH
    "A folder with a CMakeLists.txt, to build instead of LANEWISE_PROGRAMS")
if(NOT LANEWISE_TARGETS)
    set(LANEWISE_TARGETS $ENV{LANEWISE_CROSS_TARGETS})
endif()
if(NOT EXISTS ${LANEWISE_HOST_COMPILER})
    message(FATAL_ERROR "There is no ${LANEWISE_HOST_COMPILER}. Build it with `./dev build lanewise-cc`.")
endif()
add_executable(lanewise::cc IMPORTED GLOBAL)
set_target_properties(lanewise::cc PROPERTIES
    IMPORTED_LOCATION ${LANEWISE_HOST_COMPILER} LANEWISE_PATH ${LANEWISE_HOST_COMPILER})

set(LANEWISE_WGPU_INCLUDE ${PROJECT_BINARY_DIR}/webgpu CACHE PATH "")
if(EMSCRIPTEN)
    file(MAKE_DIRECTORY ${LANEWISE_WGPU_INCLUDE})
else()
    file(COPY ${LANEWISE_TOOLS}/include/webgpu.h ${LANEWISE_TOOLS}/include/wgpu.h DESTINATION ${LANEWISE_WGPU_INCLUDE})
endif()

# The libraries beyond the core, each with a header or folder of its name in include/lanewise/.
set(libraries algo dist gfx llm nn window)

# Sets `result` to those of the libraries, and `scene`, whose headers `source` includes, however indirectly.
function(lanewise_libraries_of result source)
    execute_process(COMMAND ${LANEWISE_TOOLS}/bin/clang++ -std=c++23 -MM -MG -nostdinc -I include ${source}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE headers ERROR_QUIET)
    string(REGEX REPLACE "lanewise/(image|mesh)\\.hpp" "lanewise/scene.hpp" headers "${headers}")
    set(found "")
    foreach(library IN LISTS libraries ITEMS scene)
        if(headers MATCHES "include/lanewise/${library}(\\.hpp|/)")
            list(APPEND found lanewise::${library})
        endif()
    endforeach()
    set(${result} ${found} PARENT_SCOPE)
endfunction()

set(needs_libraries ON)
if(NOT EMSCRIPTEN AND NOT LANEWISE_APP)
    set(needs_libraries OFF)
    foreach(source IN LISTS LANEWISE_PROGRAMS)
        cmake_path(GET source STEM name)
        lanewise_libraries_of(linked ${source})
        if(linked)
            set(needs_libraries ON)
        endif()
        add_executable(program_${name})
        lanewise_add_kernels(program_${name} ${source})
        target_link_libraries(program_${name} PRIVATE lanewise::core ${linked})
        set_target_properties(program_${name} PROPERTIES OUTPUT_NAME ${name})
    endforeach()
endif()

add_subdirectory(src/runtime)
if(needs_libraries AND NOT LANEWISE_PARTS STREQUAL "core")
    add_subdirectory(cmake/cross/third_party EXCLUDE_FROM_ALL)
    foreach(library IN LISTS libraries ITEMS formats)
        add_subdirectory(src/${library} EXCLUDE_FROM_ALL)
    endforeach()
endif()

if(EMSCRIPTEN AND EXISTS ${PROJECT_SOURCE_DIR}/web/CMakeLists.txt)
    add_subdirectory(web)
elseif(LANEWISE_APP)
    add_subdirectory(${LANEWISE_APP} app)
endif()
