#include "runtime/webgpu/webgpu.hpp"

#include "message/message.hpp"
#include "runtime/host/limits.hpp"
#include "runtime/webgpu/exit.hpp"
#include "runtime/webgpu/memory.hpp"
#include "runtime/webgpu/queue.hpp"

#include <algorithm>
#include <cstring>

namespace lanewise::webgpu {
namespace {

class Backend final : public detail::Backend {
public:
    explicit Backend(const Adapter& adapter)
        : gpu(adapter), budget_(adapter.info.memory_bytes), pinned_budget_(host::memory_limit()) {}

    Result<void> start() {
        LW_TRY(gpu.context.open());
        LW_TRY(gpu.timeline.open());
        LW_TRY(gpu.copier.open());
        filling_ = LW_TRY(Queue::create(gpu));
        return {};
    }

    [[nodiscard]] const DeviceInfo& info() const override { return gpu.context.info(); }

    Result<std::size_t> free_memory() override {
        const std::size_t left = budget_.left();
        return info().is_software ? std::min(left, host::available_memory().value_or(left)) : left;
    }

    Result<std::unique_ptr<detail::Memory>> allocate(detail::Place place, std::size_t bytes,
                                                     const void* contents) override {
        if (place == detail::Place::pinned) {
            std::unique_ptr<detail::Memory> memory = LW_TRY(cpu::allocate_zeroed(pinned_budget_, place, bytes));
            if (contents != nullptr) std::memcpy(reinterpret_cast<void*>(memory->address), contents, bytes);
            return memory;
        }
        std::unique_ptr<detail::Memory> memory = LW_TRY(DeviceMemory::allocate(gpu.context, budget_, bytes));
        if (contents != nullptr) {
            // All later work follows it in the one queue, and a buffer may be freed under work once that is submitted.
            LW_TRY(filling_->write({memory.get(), 0}, {static_cast<const std::byte*>(contents), bytes}));
            LW_TRY(filling_->flush());
        }
        return memory;
    }

    [[nodiscard]] bool runs_in_call_order() const override { return true; }

    [[nodiscard]] std::optional<std::uint32_t> rank(const detail::KernelImage& image) const override {
        if (image.kind != detail::ImageKind::wgsl) return std::nullopt;
        return image.level;
    }

    Result<std::unique_ptr<detail::Program>> load(const detail::KernelInfo& kernel, const detail::KernelImage& image,
                                                  std::uint32_t group_size) override {
        return ImageProgram::load(gpu.context, kernel.name, image, group_size);
    }

    Result<std::unique_ptr<detail::Queue>> create_queue() override {
        std::unique_ptr<detail::Queue> queue = LW_TRY(Queue::create(gpu));
        // A device that has its default stream is never destroyed.
        std::call_once(guarded_, guard_exit, gpu);
        return queue;
    }

    Result<std::shared_ptr<detail::Sequence>> prepare(detail::Queue& queue,
                                                      std::span<const detail::Command> commands) override {
        return static_cast<Queue&>(queue).prepare(commands);
    }

    Gpu gpu;

private:
    cpu::MemoryBudget budget_;
    cpu::MemoryBudget pinned_budget_;
    std::unique_ptr<Queue> filling_;  ///< Gives new memory its contents.
    std::once_flag guarded_;
};

}  // namespace

Gpu& gpu_of(detail::Backend& backend) { return static_cast<Backend&>(backend).gpu; }

std::vector<DeviceInfo> list_devices() {
    if (!adapters()) return {};
    std::vector<DeviceInfo> devices;
    for (const Adapter& adapter : *adapters()) devices.push_back(adapter.info);
    return devices;
}

bool has_hardware() {
    return may_have_hardware() && adapters() && !adapters()->empty() && !adapters()->front().info.is_software;
}

Result<std::unique_ptr<detail::Backend>> open_backend(std::uint32_t ordinal) {
    if (!adapters()) return std::unexpected(adapters().error());
    const std::size_t count = adapters()->size();
    if (count == 0) {
        return failure(ErrorKind::not_found,
                       "webgpu: there is no adapter; install the GPU's Vulkan driver or Mesa's lavapipe, "
                       "or use the cpu device");
    }
    if (ordinal >= count) {
        return failure(ErrorKind::not_found,
                       "there is no webgpu:{}: WebGPU sees {} adapter{}; `lanewise devices` lists what is here",
                       ordinal, count, count == 1 ? "" : "s");
    }
    auto backend = std::make_unique<Backend>((*adapters())[ordinal]);
    LW_TRY(backend->start());
    return backend;
}

}  // namespace lanewise::webgpu
