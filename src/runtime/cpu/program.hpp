#pragma once

#include "runtime/backend.hpp"
#include "runtime/host/thread_pool.hpp"

#include <atomic>
#include <cstdint>

namespace lanewise::cpu {

class Program final : public detail::Program {
public:
    Program(const detail::KernelImage& image, std::uint32_t group_size);

    /// Runs a whole launch on the thread pool. Its first fault goes in `fault`, unless that is already set.
    void run(std::uint32_t count, const std::byte* arguments, std::atomic<std::uint64_t>& fault) const;

private:
    detail::CpuEntry entry_;
    std::uint32_t scratch_bytes_;
    std::uint32_t chunk_multiple_;
    mutable host::Pace pace_;
};

}  // namespace lanewise::cpu
