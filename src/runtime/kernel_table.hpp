#pragma once
// The kernels loaded on one device: picks each one's image, and names the place of a fault.

#include "runtime/backend.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace lanewise::detail {

/// A launch's `image_tag` is its kernel's tag, and may carry a stamp in the bits above these; see stream_state.hpp.
inline constexpr unsigned kernel_tag_bits = 20;
inline constexpr std::uint64_t stamp_period = 1 << (32 - kernel_tag_bits);

constexpr std::uint32_t without_stamp(std::uint32_t image_tag) { return image_tag & ((1U << kernel_tag_bits) - 1); }

struct LoadedKernel {
    const KernelInfo* info;
    const KernelImage* image;
    std::uint32_t tag;  ///< From 1.
    std::unique_ptr<Program> program;
};

class KernelTable {
public:
    explicit KernelTable(Backend& backend) : backend_(backend) {}

    /// Loads the kernel at its first use. It then stays for the device's life.
    Result<const LoadedKernel*> find(const KernelInfo& kernel, std::uint32_t group_size);
    /// `word` is `image_tag << 32 | site`.
    Error describe_fault(std::uint64_t word);

private:
    const LoadedKernel* find_loaded(const KernelInfo& kernel);
    [[nodiscard]] Result<const KernelImage*> best_image(const KernelInfo& kernel) const;

    Backend& backend_;
    std::mutex loading_;  ///< Apart from `mutex_`, so that a slow load holds up no other kernel's launch.
    std::mutex mutex_;
    std::unordered_map<const KernelInfo*, LoadedKernel> kernels_;
    std::vector<const LoadedKernel*> in_tag_order_;
    /// Those found last, by a hash of their KernelInfo's address, so that a launch takes no lock here.
    std::array<std::atomic<const LoadedKernel*>, 251> recent_{};
};

}  // namespace lanewise::detail
