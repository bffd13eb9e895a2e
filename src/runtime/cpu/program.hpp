#pragma once

#include "runtime/cpu/host_program.hpp"
#include "runtime/host/thread_pool.hpp"

#include <atomic>
#include <cstdint>

namespace lanewise::cpu {

class Program final : public HostProgram {
public:
    Program(const detail::KernelImage& image, std::uint32_t group_size);

    /// Runs a whole launch on the thread pool.
    void run(const Call& call, std::atomic<std::uint64_t>& fault) const override;
    [[nodiscard]] Result<std::uint32_t> resident_groups(std::uint32_t shared_bytes) const override;

private:
    void run_range(const Call& call, const std::byte* arguments, std::uint32_t first, std::uint32_t last,
                   std::atomic<std::uint64_t>& fault) const;
    void run_together(const Call& call, std::atomic<std::uint64_t>& fault) const;

    detail::CpuEntry entry_;
    std::uint32_t scratch_bytes_;
    std::uint32_t chunk_multiple_;
    std::uint32_t grid_slot_;  ///< Where a CpuGrid's address goes in the arguments; 0 with no grid barrier.
    mutable host::Pace pace_;
};

}  // namespace lanewise::cpu
