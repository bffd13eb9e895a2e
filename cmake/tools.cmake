# Sets LANEWISE_TOOLS to a folder with the packages of environment.yml, or stops and says how to get one.

function(lanewise_find_tools source)
    set(tools "${LANEWISE_TOOLS}")
    if(CMAKE_HOST_WIN32)
        # There conda keeps all but Python under Library, and that holds the CMake that is running.
        if(NOT tools)
            cmake_path(SET tools NORMALIZE "${CMAKE_COMMAND}/../../..")
        endif()
        cmake_path(SET tools NORMALIZE "${tools}/Library")
    elseif(NOT tools)
        execute_process(
            COMMAND bash -c [[source scripts/environment.sh && environment_folder tools environment.yml]]
            WORKING_DIRECTORY ${source} OUTPUT_VARIABLE tools OUTPUT_STRIP_TRAILING_WHITESPACE)
        if(NOT EXISTS "${tools}/.whole" AND DEFINED ENV{CONDA_PREFIX})
            set(tools "$ENV{CONDA_PREFIX}")
        endif()
    endif()

    # What lanewise::core needs. The other libraries name theirs through find_package.
    set(files bin/clang++ lib/cmake/llvm/LLVMConfig.cmake bin/ld.lld bin/cmake bin/ninja include/wgpu.h)
    set(names Clang LLVM LLD CMake Ninja wgpu-native)
    if(NOT CMAKE_HOST_APPLE)
        list(APPEND files nvvm/libdevice/libdevice.10.bc)
        list(APPEND names libdevice)
    endif()
    set(missing "")
    foreach(file name IN ZIP_LISTS files names)
        if(NOT EXISTS "${tools}/${file}" AND NOT EXISTS "${tools}/${file}.exe")
            string(APPEND missing "  ${name} (${file})\n")
        endif()
    endforeach()
    if(missing)
        message(FATAL_ERROR "Lanewise is built with its own pinned tools, and these are not in '${tools}':\n${missing}"
            "To get them, with no need for root, run this and configure again with LANEWISE_TOOLS unset:\n"
            "  \"${source}/dev\" tools\n"
            "Or make a conda environment from this file, and set LANEWISE_TOOLS to its folder:\n"
            "  ${source}/environment.yml\n")
    endif()
    set(LANEWISE_TOOLS "${tools}" PARENT_SCOPE)
endfunction()

set(LANEWISE_TOOLS "" CACHE PATH
    "A conda environment made from Lanewise's environment.yml; empty for that of `./dev`, or else the active one")
lanewise_find_tools(${CMAKE_CURRENT_SOURCE_DIR})

if(CMAKE_HOST_APPLE OR CMAKE_HOST_WIN32)
    include(${CMAKE_CURRENT_LIST_DIR}/hosts/beyond_linux.cmake)
endif()
