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

private:
    detail::CpuEntry entry_;
    std::uint32_t scratch_bytes_;
    std::uint32_t chunk_multiple_;
    mutable host::Pace pace_;
};

}  // namespace lanewise::cpu
