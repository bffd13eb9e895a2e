# The command for another platform, with the subcommands that need no compiler. LANEWISE_APP names this folder.

add_subdirectory(../server server)

set(patterns chat.cpp chat/console.cpp command_line.cpp device_usage.cpp devices.cpp generate.cpp info.cpp info/*.cpp
    main.cpp model_flags.cpp portable/*.cpp quantize.cpp render.cpp scene_flags.cpp serve.cpp shot.cpp system/*.cpp
    tokenize.cpp view.cpp view/*.cpp)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/src/cli/)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
add_executable(lanewise ${sources})
target_link_libraries(lanewise PRIVATE
    lanewise_gfx lanewise_quantise lanewise_server lanewise_window $<$<PLATFORM_ID:Windows>:ws2_32>)
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/cli/command_line.cpp PROPERTIES
    COMPILE_DEFINITIONS LANEWISE_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0)
