find_path(LANEWISE_SDL_INCLUDE SDL3/SDL.h REQUIRED)

# SDL is not linked: a program that may open a window still starts where it is absent.
set(sources events.cpp late_wakeups.cpp sdl.cpp steer.cpp window.cpp)
add_library(lanewise_window STATIC ${sources})
add_library(lanewise::window ALIAS lanewise_window)
set_target_properties(lanewise_window PROPERTIES UNITY_BUILD ON)

# Never built: it gives each file its own entry in compile_commands.json, for editors and clang-tidy.
add_library(lanewise_window_files OBJECT EXCLUDE_FROM_ALL ${sources})

foreach(target lanewise_window lanewise_window_files)
    target_link_libraries(${target} PUBLIC lanewise_gfx)
    target_include_directories(${target} SYSTEM PRIVATE ${LANEWISE_SDL_INCLUDE} ${LANEWISE_WGPU_INCLUDE})
endforeach()
