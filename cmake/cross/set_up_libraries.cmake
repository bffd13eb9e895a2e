# For presets, which cannot name a folder in the user's cache: has `./dev` set up the toolchain's libraries.

if(NOT LANEWISE_CROSS_TOOLS)
    cmake_path(GET CMAKE_TOOLCHAIN_FILE STEM platform)
    execute_process(COMMAND ${CMAKE_SOURCE_DIR}/dev tools ${platform}
        OUTPUT_VARIABLE libraries OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    set(LANEWISE_CROSS_TOOLS ${libraries} CACHE PATH "The platform's headers and libraries" FORCE)
endif()
