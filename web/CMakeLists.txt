# The target `site` fills LANEWISE_SITE with the pages and their modules, and `programs` makes a page of each program.

set(LANEWISE_SITE ${PROJECT_BINARY_DIR}/site CACHE PATH "Where the site is written")
set(LANEWISE_BLOCKING_PROGRAMS "" CACHE STRING "As LANEWISE_PROGRAMS, for those whose `main` waits for the GPU")
add_custom_target(site ALL)
add_custom_target(programs ALL)

set(CMAKE_LINKER_TYPE "")
string(PREPEND CMAKE_CXX_LINK_EXECUTABLE
    "\"${LANEWISE_TOOLS}/bin/python\" \"${PROJECT_SOURCE_DIR}/scripts/web_link.py\" ")

# add_module(TARGET NAME FOLDER) links FOLDER/NAME.js, whose default export starts NAME.wasm.
function(add_module target name folder)
    add_executable(${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .js RUNTIME_OUTPUT_DIRECTORY ${folder})
    target_link_libraries(${target} PRIVATE lanewise::core)
    target_link_options(${target} PRIVATE -O2 -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web -sALLOW_MEMORY_GROWTH
        -sMAXIMUM_MEMORY=4gb -sSTACK_SIZE=8mb -sDYNAMIC_EXECUTION=0)
endfunction()

function(add_site_module name)
    add_module(${name} ${name} ${LANEWISE_SITE}/modules)
    target_sources(${name} PRIVATE modules/${name}.cpp)
    target_link_options(${name} PRIVATE -lembind --no-entry)
    add_dependencies(site ${name})
endfunction()

add_site_module(compute)
lanewise_add_kernels(compute modules/iterate.cpp)
add_site_module(generate)
target_link_libraries(generate PRIVATE lanewise::llm)
add_site_module(viewer)
target_link_libraries(viewer PRIVATE lanewise::gfx)
# The page frames and steers its picture as the command does.
foreach(source cli/scene_flags.cpp cli/shot.cpp window/steer.cpp)
    target_sources(viewer PRIVATE ${PROJECT_SOURCE_DIR}/src/${source})
endforeach()
foreach(module generate viewer)
    target_link_options(${module} PRIVATE -sFORCE_FILESYSTEM -sEXPORTED_RUNTIME_METHODS=FS)
endforeach()

file(GLOB files CONFIGURE_DEPENDS site/*)
set(kernel ${CMAKE_CURRENT_SOURCE_DIR}/modules/iterate.cpp)
set(listings ${LANEWISE_SITE}/listings)
set(emit ${LANEWISE_HOST_COMPILER} -std=c++23 -I ${PROJECT_SOURCE_DIR}/include iterate.cpp)
add_custom_command(OUTPUT ${listings}/iterate.cpp ${listings}/iterate.wgsl ${listings}/iterate.ptx
    COMMAND ${CMAKE_COMMAND} -E make_directory ${listings}
    COMMAND ${CMAKE_COMMAND} -E copy ${kernel} ${listings}
    COMMAND ${emit} --lanewise-emit=wgsl -o ${listings}/iterate.wgsl
    COMMAND ${emit} --lanewise-emit=ptx -o ${listings}/iterate.ptx
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/modules DEPENDS ${kernel} ${LANEWISE_HOST_COMPILER} VERBATIM)
add_custom_target(pages COMMAND ${CMAKE_COMMAND} -E copy_if_different ${files} ${LANEWISE_SITE}
    DEPENDS ${listings}/iterate.ptx VERBATIM)
add_dependencies(site pages)

foreach(source IN LISTS LANEWISE_PROGRAMS LANEWISE_BLOCKING_PROGRAMS)
    cmake_path(GET source STEM name)
    string(MAKE_C_IDENTIFIER "program_${name}" target)
    add_module(${target} ${name} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    lanewise_add_kernels(${target} ${source})
    lanewise_libraries_of(linked ${source})
    target_link_libraries(${target} PRIVATE ${linked})
    if(source IN_LIST LANEWISE_BLOCKING_PROGRAMS)
        target_link_options(${target} PRIVATE -sJSPI -Wno-experimental)
    endif()
    configure_file(program.html ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}.html COPYONLY)
    add_dependencies(programs ${target})
endforeach()
