# A build for another platform: the core library and programs on it, with the lanewise-cc of a build for this one.

set(LANEWISE_HOST_COMPILER ${PROJECT_SOURCE_DIR}/build/bin/lanewise-cc CACHE FILEPATH "A lanewise-cc that runs here")
set(LANEWISE_PROGRAMS ${PROJECT_SOURCE_DIR}/examples/vector_add.cpp CACHE STRING "Source files, each a whole program")
if(NOT EXISTS ${LANEWISE_HOST_COMPILER})
    message(FATAL_ERROR "There is no ${LANEWISE_HOST_COMPILER}. Build it with `./dev build lanewise-cc`.")
endif()
add_executable(lanewise::cc IMPORTED GLOBAL)
set_target_properties(lanewise::cc PROPERTIES
    IMPORTED_LOCATION ${LANEWISE_HOST_COMPILER} LANEWISE_PATH ${LANEWISE_HOST_COMPILER})

set(LANEWISE_WGPU_INCLUDE ${PROJECT_BINARY_DIR}/webgpu CACHE PATH "")
file(COPY ${LANEWISE_TOOLS}/include/webgpu.h ${LANEWISE_TOOLS}/include/wgpu.h DESTINATION ${LANEWISE_WGPU_INCLUDE})
add_subdirectory(src/runtime)

foreach(source IN LISTS LANEWISE_PROGRAMS)
    cmake_path(GET source STEM name)
    add_executable(program_${name})
    lanewise_add_kernels(program_${name} ${source})
    target_link_libraries(program_${name} PRIVATE lanewise::core)
    set_target_properties(program_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
