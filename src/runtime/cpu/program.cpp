#include "runtime/cpu/program.hpp"

#include <cstdlib>

namespace lanewise::cpu {
namespace {

/// Whole vectors, and whole cache lines of even the smallest elements.
constexpr std::uint32_t index_multiple = 64;

class Scratch {
public:
    Scratch() = default;
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { std::free(block_); }

    /// Null if there is no memory.
    void* at_least(std::size_t bytes) {
        if (block_ == nullptr || bytes > bytes_) {
            constexpr std::size_t alignment = 64;
            std::free(block_);
            bytes_ = (bytes / alignment + 1) * alignment;
            block_ = std::aligned_alloc(alignment, bytes_);
        }
        return block_;
    }

private:
    void* block_ = nullptr;
    std::size_t bytes_ = 0;
};

}  // namespace

Program::Program(const detail::KernelImage& image, std::uint32_t group_size)
    : entry_(reinterpret_cast<detail::CpuEntry>(const_cast<void*>(image.code))),
      scratch_bytes_(image.memory_bytes),
      chunk_multiple_(group_size == 0 ? index_multiple : 1) {}

void Program::run(const Call& call, std::atomic<std::uint64_t>& fault) const {
    const std::byte* arguments = call.arguments.bytes().data();
    host::ThreadPool::shared().run(call.count, chunk_multiple_, pace_, [&](std::uint32_t first, std::uint32_t last) {
        thread_local Scratch own;
        void* scratch = own.at_least(scratch_bytes_);
        const std::uint32_t site =
            scratch == nullptr ? detail::out_of_memory_site : entry_(arguments, first, last, scratch);
        if (site != 0) call.report(site, fault);
    });
}

}  // namespace lanewise::cpu
