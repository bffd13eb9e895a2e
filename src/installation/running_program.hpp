#pragma once

#include <filesystem>
#include <string>

#if defined(_WIN32)
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#elif defined(__APPLE__)
#include <mach-o/dyld.h>
#endif

namespace lanewise::installation {

/// The running program's file, past any links to it. Empty if the system does not say.
inline std::filesystem::path running_program() {
    std::error_code ignored;
#if defined(_WIN32)
    constexpr DWORD longest_path = 32'768;
    std::wstring path(longest_path, L'\0');
    path.resize(GetModuleFileNameW(nullptr, path.data(), longest_path));
    return std::filesystem::canonical(path, ignored);
#elif defined(__APPLE__)
    std::uint32_t bytes = 0;
    _NSGetExecutablePath(nullptr, &bytes);
    std::string path(bytes, '\0');
    _NSGetExecutablePath(path.data(), &bytes);
    return std::filesystem::canonical(path.c_str(), ignored);
#else
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
#endif
}

}  // namespace lanewise::installation
