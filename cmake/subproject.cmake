# Lanewise inside another project, through FetchContent or add_subdirectory.
#
# CMake has one compiler for a whole build, and the parent's may be GCC. So Lanewise is a build of its own, with its own
# tools and flags, and the parent uses that build's folder as it would use an installation.

set(LANEWISE_COMPONENTS core CACHE STRING "The libraries of Lanewise to build: scene for lanewise::scene, and so on")
set(nested ${CMAKE_CURRENT_BINARY_DIR}/build)
set(parts libraries)
if(LANEWISE_COMPONENTS MATCHES "^(core|webgpu|;)*$")
    set(parts core)
endif()

set(own_cmake ${CMAKE_COMMAND} -E env --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS --unset=CMAKE_PREFIX_PATH
    --unset=CMAKE_TOOLCHAIN_FILE ${LANEWISE_TOOLS}/bin/cmake)
set(fresh "")
if(NOT LANEWISE_TOOLS STREQUAL "$CACHE{LANEWISE_CONFIGURED_TOOLS}")
    set(fresh --fresh)
endif()
execute_process(
    COMMAND ${own_cmake} ${fresh} -S ${CMAKE_CURRENT_SOURCE_DIR} -B ${nested} -G Ninja --log-level=WARNING
        -DCMAKE_MAKE_PROGRAM=${LANEWISE_TOOLS}/bin/ninja -DCMAKE_BUILD_TYPE=Release
        -DLANEWISE_TOOLS=${LANEWISE_TOOLS} -DLANEWISE_PARTS=${parts}
        "-DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}"
    OUTPUT_QUIET RESULT_VARIABLE failed)
if(failed)
    message(FATAL_ERROR "Lanewise cannot be configured with the tools in ${LANEWISE_TOOLS}, for the reason above. "
        "It needs the packages in ${CMAKE_CURRENT_SOURCE_DIR}/environment.yml, which `./dev tools` there installs.")
endif()
set(LANEWISE_CONFIGURED_TOOLS ${LANEWISE_TOOLS} CACHE INTERNAL "")

include(${nested}/lib/cmake/lanewise/LanewiseImport.cmake)
set(components core webgpu ${LANEWISE_COMPONENTS})
list(REMOVE_DUPLICATES components)
lanewise_import(problem WANTED ${components} ONLY_WANTED)
if(problem)
    message(FATAL_ERROR "${problem}")
endif()

get_target_property(files lanewise::cc IMPORTED_LOCATION)
foreach(component IN LISTS components)
    get_target_property(link_line lanewise::${component} INTERFACE_LINK_LIBRARIES)
    list(FILTER link_line INCLUDE REGEX "/liblanewise_[^/]*$")
    list(APPEND files ${link_line})
endforeach()
list(REMOVE_DUPLICATES files)
list(TRANSFORM files REPLACE "^.*/((bin|lib)/[^/]*)$" "\\1" OUTPUT_VARIABLE outputs)
# Not part of `all`: it runs when something links a library or has kernels.
add_custom_target(lanewise_build COMMAND ${own_cmake} --build ${nested} --target ${outputs}
    BYPRODUCTS ${files} COMMENT "Building Lanewise" USES_TERMINAL VERBATIM)
foreach(name IN LISTS components ITEMS cc)
    add_dependencies(lanewise::${name} lanewise_build)
endforeach()
