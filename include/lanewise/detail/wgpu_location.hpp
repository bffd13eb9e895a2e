#pragma once
// The library cannot know where it will be installed, so whatever builds a program tells it where wgpu-native is:
// `lanewise build` and the CMake package define LANEWISE_WGPU_LIBRARY as that path.

/// At a null address if no file of the program was built with the macro.
extern "C" [[gnu::weak]] const char lanewise_wgpu_library[];

#ifdef LANEWISE_WGPU_LIBRARY
extern "C" [[gnu::weak]] const char lanewise_wgpu_library[] = LANEWISE_WGPU_LIBRARY;
#endif
