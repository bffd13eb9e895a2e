#pragma once
// Kernels for the mock driver, which need no compiler.

#include "runtime/internals.hpp"
#include "runtime/mock_driver.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace lanewise::test {

inline constexpr detail::FaultSite sites[] = {{"blur.cpp", "an index is out of range", 14, 22}};

inline detail::KernelImage ptx(std::uint32_t level, const char* code = "ptx", std::uint32_t flags = 0) {
    return {.code = code,
            .sites = sites,
            .site_count = 1,
            .kind = detail::ImageKind::ptx,
            .level = level,
            .flags = flags,
            .threads_per_group = 256,
            .indices_per_group = 1024,
            .ptx_version = 84};
}

/// Like a real kernel's, its description lasts as long as the process.
inline detail::KernelInfo& kernel_of(std::vector<detail::KernelImage> images, const char* symbol = "add") {
    static std::deque<std::pair<std::vector<detail::KernelImage>, detail::KernelInfo>> all;
    auto& [kept, info] = all.emplace_back(std::move(images), detail::KernelInfo{});
    info = {detail::abi_version, static_cast<std::uint32_t>(kept.size()), kept.data(), "blur", symbol};
    return info;
}

/// What Stream::launch does, for a kernel that no compiler built.
inline Result<void> launch(const Stream& stream, const detail::KernelInfo& kernel,
                           const BufferSlice<std::uint32_t>& words, std::uint32_t value = 1, std::uint64_t count = 1,
                           std::uint32_t group_size = 0) {
    MockArguments arguments{.value = value};
    const detail::ViewBinding view{region_of(words), words.size(), detail::Access::write,
                                   offsetof(MockArguments, words), 1};
    return submit(*LW_TRY(detail::Internals::of(stream)),
                  {&kernel, count, group_size, reinterpret_cast<std::byte*>(&arguments), sizeof arguments, &view, 1});
}

inline Result<void> launch(const Device& device, const detail::KernelInfo& kernel,
                           const BufferSlice<std::uint32_t>& words, std::uint32_t value = 1, std::uint64_t count = 1,
                           std::uint32_t group_size = 0) {
    return launch(device.stream(), kernel, words, value, count, group_size);
}

}  // namespace lanewise::test
