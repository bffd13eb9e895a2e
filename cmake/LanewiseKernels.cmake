set(LANEWISE_TARGETS "" CACHE STRING
    "Targets that kernels are built for, from sm_75 sm_80 sm_90 sm_90a cpu avx2 avx512 wgsl check; default, or empty, for all but check")

# lanewise_add_kernels(TARGET files...) adds files that launch kernels to TARGET, and builds them with lanewise-cc.
#
# CMake has one compiler for a whole target, so a launcher picks lanewise-cc for the files that carry a marker.
# They stay ordinary sources: they get the target's flags, and editors find them in compile_commands.json.
function(lanewise_add_kernels target)
    get_property(compiler TARGET lanewise::cc PROPERTY LANEWISE_PATH)
    get_property(options TARGET lanewise::cc PROPERTY LANEWISE_OPTIONS)
    target_sources(${target} PRIVATE ${ARGN})
    add_dependencies(${target} lanewise::cc)

    set(router ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/route_kernels.sh)
    set(routing sh ${router})
    if(LANEWISE_KERNEL_ROUTER)
        set(router ${LANEWISE_KERNEL_ROUTER})
        set(routing ${CMAKE_COMMAND} -P ${router} -- ${LANEWISE_TOOLS})
    endif()
    if(CMAKE_HOST_WIN32 AND NOT compiler MATCHES "\\.exe$")
        string(APPEND compiler .exe)
    endif()
    foreach(file IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH file NORMALIZE)
        set(source SOURCE ${file} TARGET_DIRECTORY ${target})
        set_property(${source} APPEND PROPERTY COMPILE_DEFINITIONS LANEWISE_KERNEL_FILE)
        set_property(${source} APPEND PROPERTY COMPILE_OPTIONS ${options})
        set_property(${source} APPEND PROPERTY OBJECT_DEPENDS ${compiler} ${router})
        # lanewise-cc sets its own optimisation level, and Clang refuses a header precompiled at another.
        set_property(${source} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
        set_property(${source} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
        set_property(${source} PROPERTY CXX_SCAN_FOR_MODULES OFF)
    endforeach()

    get_property(launcher TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
    if(router IN_LIST launcher)
        return()
    endif()
    list(LENGTH launcher launcher_words)
    string(REPLACE ";" "," targets "${LANEWISE_TARGETS}")
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
        ${routing} ${compiler} --lanewise-targets=${targets} ${launcher_words} ${launcher})
endfunction()
