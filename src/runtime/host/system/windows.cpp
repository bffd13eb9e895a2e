#if defined(_WIN32)

#include "message/message.hpp"
#include "runtime/host/system.hpp"

#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <windows.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <utility>

namespace lanewise::host {
namespace {

constexpr DWORD longest_path = 32768;

/// Statics are made on the thread that starts the program.
const DWORD main_thread = ::GetCurrentThreadId();

/// Empty, which names no file, if it is not UTF-8.
std::wstring wide_path(const std::string& path) {
    std::wstring wide(path.size(), L'\0');
    const auto size = static_cast<int>(path.size());
    wide.resize(::MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path.data(), size, wide.data(), size));
    std::ranges::replace(wide, L'/', L'\\');
    return wide;
}

std::string narrow(std::wstring_view wide) {
    std::string words(3 * wide.size(), '\0');
    words.resize(::WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), words.data(),
                                       static_cast<int>(words.size()), nullptr, nullptr));
    return words;
}

std::string path_of(HMODULE module) {
    std::wstring path(longest_path, L'\0');
    path.resize(::GetModuleFileNameW(module, path.data(), longest_path));
    std::ranges::replace(path, L'\\', L'/');
    return narrow(path);
}

MEMORYSTATUSEX memory_status() {
    MEMORYSTATUSEX status{.dwLength = sizeof status};
    ::GlobalMemoryStatusEx(&status);
    return status;
}

unsigned __stdcall run(void* erased) {
    const std::unique_ptr<std::function<void()>> body(static_cast<std::function<void()>*>(erased));
    (*body)();
    return 0;
}

}  // namespace

Result<void*> open_library(const std::string& path) {
    // Not the working folder or PATH, where anyone may have left a library of that name.
    const DWORD places = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (path.contains('/') ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
    if (HMODULE library = ::LoadLibraryExW(wide_path(path).c_str(), nullptr, places)) return library;
    const auto code = static_cast<int>(::GetLastError());
    return failure(ErrorKind::not_found, "{}: {}", path, std::system_category().message(code));
}

Result<void*> open_library_with_plug_ins(const std::string& path) { return open_library(path); }
void* loaded_library(const char* name) { return ::GetModuleHandleW(wide_path(name).c_str()); }

void* find_symbol(void* library, const char* name) {
    return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(library), name));
}

std::string path_of_symbol(const void* symbol) {
    constexpr DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module = nullptr;
    return ::GetModuleHandleExW(flags, static_cast<LPCWSTR>(symbol), &module) != 0 ? path_of(module) : "";
}

std::string program_path() { return path_of(nullptr); }
std::string parent_program_path() { return ""; }

std::string program_name() {
    const std::string path = program_path();
    return path.substr(path.rfind('/') + 1);
}

void* map_zeroed(std::size_t bytes) { return ::VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE); }
void* map_stack(std::size_t bytes) { return map_zeroed(bytes); }
void unmap(void* pages, std::size_t /*bytes*/) { ::VirtualFree(pages, 0, MEM_RELEASE); }
void* allocate_aligned(std::size_t alignment, std::size_t bytes) { return ::_aligned_malloc(bytes, alignment); }
void free_aligned(void* block) { ::_aligned_free(block); }

std::uint64_t physical_memory() { return memory_status().ullTotalPhys; }
std::optional<std::size_t> available_memory() { return memory_status().ullAvailPhys; }

/// Of one group of processors, which has 64 at most.
std::uint64_t cores_in_affinity() {
    DWORD_PTR own = 0, all = 0;
    ::GetProcessAffinityMask(::GetCurrentProcess(), &own, &all);
    return own != 0 ? std::popcount(own) : std::max<DWORD>(::GetActiveProcessorCount(0), 1);
}

std::optional<std::string> processor_name() {
    wchar_t name[256];
    DWORD bytes = sizeof name;
    if (::RegGetValueW(HKEY_LOCAL_MACHINE, LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)", L"ProcessorNameString",
                       RRF_RT_REG_SZ, nullptr, name, &bytes) != ERROR_SUCCESS)
        return std::nullopt;
    const std::string padded = narrow(name);
    return padded.substr(0, padded.find_last_not_of(' ') + 1);
}

Result<Thread> start_thread(const char* /*name*/, std::function<void()> body) {
    auto* owned = new std::function<void()>(std::move(body));
    const std::uintptr_t thread =
        ::_beginthreadex(nullptr, thread_stack_bytes, run, owned, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
    if (thread != 0) return Thread{thread};
    const int error = errno;
    delete owned;
    return failure(ErrorKind::io, "cannot start a thread: {}; use fewer streams",
                   std::generic_category().message(error));
}

void join(Thread thread) {
    ::WaitForSingleObject(std::bit_cast<HANDLE>(thread), INFINITE);
    detach(thread);
}

void detach(Thread thread) { ::CloseHandle(std::bit_cast<HANDLE>(thread)); }
std::uintptr_t this_thread() { return ::GetCurrentThreadId(); }
bool is_main_thread() { return ::GetCurrentThreadId() == main_thread; }
void yield() { ::SwitchToThread(); }
void nap(std::uint32_t microseconds) { ::Sleep((microseconds + 999) / 1000); }

std::uint32_t process_id() { return ::GetCurrentProcessId(); }
const char* trusted_variable(const char* name) { return std::getenv(name); }
char**& environment() { return _environ; }

bool file_exists(const std::string& path) {
    return ::GetFileAttributesW(wide_path(path).c_str()) != INVALID_FILE_ATTRIBUTES;
}

std::FILE* open_to_read(const std::string& path) { return ::_wfopen(wide_path(path).c_str(), L"rbN"); }

std::FILE* open_to_append(const std::string& path) {
    // With the right to append and none to write, the system itself finds the end.
    HANDLE handle = ::CreateFileW(wide_path(path).c_str(), GENERIC_READ | FILE_APPEND_DATA,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0, nullptr);
    if (handle == INVALID_HANDLE_VALUE) return errno = ENOENT, nullptr;
    const int descriptor = ::_open_osfhandle(std::bit_cast<std::intptr_t>(handle), _O_RDONLY);
    return descriptor >= 0 ? ::_fdopen(descriptor, "rb") : nullptr;
}

bool append(std::FILE* file, std::string_view bytes) {
    DWORD written = 0;
    ::WriteFile(std::bit_cast<HANDLE>(::_get_osfhandle(::_fileno(file))), bytes.data(),
                static_cast<DWORD>(bytes.size()), &written, nullptr);
    return written == bytes.size();
}

}  // namespace lanewise::host

#endif
