#include "runtime/cpu/program.hpp"

#include "runtime/cpu/grid.hpp"
#include "runtime/host/system.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace lanewise::cpu {
namespace {

/// Whole vectors, and whole cache lines of even the smallest elements.
constexpr std::uint32_t index_multiple = 64;

class Scratch {
public:
    Scratch() = default;
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { host::free_aligned(block_); }

    /// Null if there is no memory.
    void* at_least(std::size_t bytes) {
        if (block_ == nullptr || bytes > bytes_) {
            constexpr std::size_t alignment = 64;
            host::free_aligned(block_);
            bytes_ = (bytes / alignment + 1) * alignment;
            block_ = host::allocate_aligned(alignment, bytes_);
        }
        return block_;
    }

private:
    void* block_ = nullptr;
    std::size_t bytes_ = 0;
};

std::uint32_t grid_slot_of(const detail::KernelImage& image) {
    for (std::uint32_t number = 0; image.hidden != nullptr && number < image.hidden->count; ++number) {
        if (image.hidden->arguments[number].supply != detail::Supply::grid) continue;
        return image.hidden->first_slot + number * sizeof(detail::ViewSlot);
    }
    return 0;
}

}  // namespace

Program::Program(const detail::KernelImage& image, std::uint32_t group_size)
    : entry_(reinterpret_cast<detail::CpuEntry>(const_cast<void*>(image.code))),
      scratch_bytes_(image.memory_bytes),
      chunk_multiple_(group_size == 0 ? index_multiple : 1),
      grid_slot_(grid_slot_of(image)) {}

Result<std::uint32_t> Program::resident_groups(std::uint32_t /*shared_bytes*/) const { return Grid::most_groups(); }

void Program::run(const Call& call, std::atomic<std::uint64_t>& fault) const {
    if (grid_slot_ != 0) return run_together(call, fault);
    const std::byte* arguments = call.arguments.bytes().data();
    host::ThreadPool::shared().run(call.count, chunk_multiple_, pace_, [&](std::uint32_t first, std::uint32_t last) {
        run_range(call, arguments, first, last, fault);
    });
}

void Program::run_range(const Call& call, const std::byte* arguments, std::uint32_t first, std::uint32_t last,
                        std::atomic<std::uint64_t>& fault) const {
    thread_local Scratch own;
    void* scratch = own.at_least(std::size_t{scratch_bytes_} + call.shared_bytes);
    const std::uint32_t site =
        scratch == nullptr ? detail::out_of_memory_site : entry_(arguments, first, last, scratch);
    if (site != 0) call.report(site, fault);
}

void Program::run_together(const Call& call, std::atomic<std::uint64_t>& fault) const {
    Grid grid(call.count);
    const auto address = reinterpret_cast<std::uint64_t>(static_cast<detail::CpuGrid*>(&grid));
    alignas(64) std::byte arguments[detail::max_argument_bytes];
    std::ranges::copy(call.arguments.bytes(), arguments);
    std::memcpy(arguments + grid_slot_, &address, sizeof address);
    if (!grid.run([&](std::uint32_t group) { run_range(call, arguments, group, group + 1, fault); })) {
        call.report(detail::out_of_memory_site, fault);
    }
}

}  // namespace lanewise::cpu
