#pragma once
// The memory and streams of a device that is the host itself. `cpu` and `check` add how they run a kernel.

#include "runtime/backend.hpp"
#include "runtime/cpu/memory.hpp"
#include "runtime/cpu/queue.hpp"
#include "runtime/host/limits.hpp"
#include "runtime/host/parallel_copy.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::cpu {

/// Its `load` must return a HostProgram.
class HostBackend : public detail::Backend {
public:
    explicit HostBackend(DeviceInfo info) : info_(std::move(info)), budget_(info_.memory_bytes) {}

    [[nodiscard]] const DeviceInfo& info() const override { return info_; }

    Result<std::size_t> free_memory() override {
        const std::size_t left = budget_.left();
        return std::min(left, host::available_memory().value_or(left));
    }

    Result<std::unique_ptr<detail::Memory>> allocate(detail::Place place, std::size_t bytes,
                                                     const void* contents) override {
        std::unique_ptr<detail::Memory> memory = LW_TRY(allocate_zeroed(budget_, place, bytes));
        if (contents != nullptr) host::parallel_copy(reinterpret_cast<void*>(memory->address), contents, bytes);
        return memory;
    }

    Result<std::unique_ptr<detail::Queue>> create_queue() override { return start_queue(); }

    Result<std::shared_ptr<detail::Sequence>> prepare(detail::Queue& /*queue*/,
                                                      std::span<const detail::Command> commands) override {
        return prepare_list(commands);
    }

private:
    DeviceInfo info_;
    MemoryBudget budget_;
};

}  // namespace lanewise::cpu
