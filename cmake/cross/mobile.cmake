# use_mobile_defaults(PLATFORM) sets what iOS and Android share. PLATFORM is as in the names of wgpu-native's archives.

function(use_mobile_defaults platform)
    cmake_path(SET app NORMALIZE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../examples/mobile)
    set(LANEWISE_APP ${app} CACHE PATH "A folder with the app's CMakeLists.txt")
    set(LANEWISE_TARGETS "cpu;wgsl" CACHE STRING "Targets that kernels are built for")
    set(LANEWISE_WGPU_PLATFORM ${platform} PARENT_SCOPE)
    # A toolchain file is read for every test of the compiler, and this only once.
    set(CMAKE_PROJECT_lanewise_INCLUDE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/wgpu_release.cmake PARENT_SCOPE)
endfunction()
