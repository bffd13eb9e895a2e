#pragma once
// All that the runtime asks of the operating system. system/ has a file for each kind. Paths are UTF-8.

#include <lanewise/result.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise::host {

#if defined(_WIN32)
inline constexpr bool is_windows = true;
#else
inline constexpr bool is_windows = false;
#endif
#if defined(__APPLE__)
inline constexpr bool is_apple = true;
#else
inline constexpr bool is_apple = false;
#endif
#if defined(__ANDROID__)
inline constexpr bool is_android = true;
#else
inline constexpr bool is_android = false;
#endif
#if defined(__EMSCRIPTEN__)
inline constexpr bool is_browser = true;
#else
inline constexpr bool is_browser = false;
#endif

inline constexpr const char* cuda_library = is_windows ? "nvcuda.dll" : "libcuda.so.1";
inline constexpr const char* nvml_library = is_windows ? "nvml.dll" : "libnvidia-ml.so.1";
inline constexpr const char* vulkan_library = is_windows   ? "vulkan-1.dll"
                                              : is_apple   ? "libvulkan.1.dylib"
                                              : is_android ? "libvulkan.so"
                                                           : "libvulkan.so.1";
inline constexpr const char* wgpu_library = is_windows ? "wgpu_native.dll"
                                            : is_apple ? "libwgpu_native.dylib"
                                                       : "libwgpu_native.so";

/// It is never closed. The error is the loader's own words.
Result<void*> open_library(const std::string& path);
/// The same for a library whose own plug-ins need its symbols.
Result<void*> open_library_with_plug_ins(const std::string& path);
/// Null unless the process has loaded it already.
void* loaded_library(const char* name);
void* find_symbol(void* library, const char* name);
/// The library that holds it. This and the next two have '/' between their parts, and are empty if unknown.
std::string path_of_symbol(const void* symbol);
std::string program_path();
std::string parent_program_path();
std::string program_name();

/// Aligned to a page at least, and to a huge page where the system has those. Null if there is no memory.
void* map_zeroed(std::size_t bytes);
/// The same for a fiber's stack, of which most is never touched.
void* map_stack(std::size_t bytes);
void unmap(void* pages, std::size_t bytes);
/// From the heap. `bytes` is a multiple of `alignment`.
void* allocate_aligned(std::size_t alignment, std::size_t bytes);
void free_aligned(void* block);

std::uint64_t physical_memory();
/// What the system could hand out now without swapping, where it says.
std::optional<std::size_t> available_memory();
std::uint64_t cores_in_affinity();
std::optional<std::string> processor_name();

enum class Thread : std::uintptr_t {};
inline constexpr std::size_t thread_stack_bytes = 8 << 20;
/// Unlike std::thread, it has a known stack and takes none of the process's asynchronous signals, and a failure is a
/// value. The caller joins or detaches it. `name` has 15 characters at most.
Result<Thread> start_thread(const char* name, std::function<void()> body);
void join(Thread thread);
void detach(Thread thread);
/// No other thread that is running has the same.
std::uintptr_t this_thread();
bool is_main_thread();
void yield();
void nap(std::uint32_t microseconds);

std::uint32_t process_id();
/// As getenv, but null in a program that runs with more rights than its user.
const char* trusted_variable(const char* name);
/// The C library's own array.
char**& environment();

bool file_exists(const std::string& path);
/// Neither is inherited by another program. On failure they give null and set errno.
std::FILE* open_to_read(const std::string& path);
/// A file that exists, to read from its start, and for `append`.
std::FILE* open_to_append(const std::string& path);
/// With one call of the system, so that what several processes write does not mingle.
bool append(std::FILE* file, std::string_view bytes);

}  // namespace lanewise::host
