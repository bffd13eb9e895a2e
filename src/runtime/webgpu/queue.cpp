#include "runtime/webgpu/queue.hpp"

#include "runtime/host/event_loop.hpp"
#include "runtime/webgpu/memory.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace lanewise::webgpu {
namespace {

struct StepList final : detail::Sequence {
    std::vector<Step> steps;
};

}  // namespace

Result<std::unique_ptr<Queue>> Queue::create(Gpu& gpu) {
    constexpr BufferUsage usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    auto fault = std::make_shared<FaultWord>();
    const Lock lock = gpu.context.lock();
    fault->record = LW_TRY(gpu.context.make_buffer(usage, sizeof(wgsl_interface::FaultRecord)));
    return std::unique_ptr<Queue>(new Queue(gpu, std::move(fault)));
}

Queue::~Queue() {
    Lock lock = gpu_.context.lock();
    std::ignore = gpu_.timeline.wait(lock, last_batch_);
}

Result<void> Queue::encode(Lock& lock, std::span<const Step> steps) {
    LW_TRY(gpu_.context.usable());
    detail::Interval* interval = std::exchange(to_time_, nullptr);
    const auto timestamp = [&] {
        return make_timestamp(gpu_.context, gpu_.timeline, gpu_.timestamps).value_or(nullptr);
    };
    if (interval != nullptr) interval->start = timestamp();
    StepEncoder encoder(gpu_, lock, fault_);
    for (const Step& step : steps) {
        Result<void> encoded = std::visit(encoder, step);
        if (encoded) continue;
        // The caller takes it that nothing was queued, and may free what the earlier steps use.
        std::ignore = gpu_.timeline.wait(lock, gpu_.timeline.latest());
        return encoded;
    }
    if (interval != nullptr) interval->end = timestamp();
    last_batch_ = gpu_.timeline.latest();
    return gpu_.timeline.pace(lock);
}

Result<void> Queue::run(const detail::Command& command) {
    Lock lock = gpu_.context.lock();
    std::vector<Step> steps;
    LW_TRY(plan_steps(gpu_, command, steps));
    return encode(lock, steps);
}

Result<void> Queue::zero(detail::Location to, std::size_t bytes) {
    return add([&](Timeline& timeline) -> Result<void> {
        LW_TRY(gpu_.context.usable());
        api().CommandEncoderClearBuffer(timeline.encoder(), position_of(to).buffer->handle.get(), to.offset,
                                        round_up(bytes, 4));
        return {};
    });
}

Result<void> Queue::write(detail::Location to, std::span<const std::byte> bytes) {
    const Step steps[] = {Upload{position_of(to), bytes}};
    Lock lock = gpu_.context.lock();
    return encode(lock, steps);
}

Result<void> Queue::read(std::span<std::byte> bytes, detail::Location from) {
    LW_TRY(host::check_may_block());
    const Step steps[] = {Download{bytes, position_of(from)}};
    Lock lock = gpu_.context.lock();
    LW_TRY(encode(lock, steps));
    return gpu_.timeline.wait(lock, last_batch_);
}

Result<std::shared_ptr<detail::Fence>> Queue::fence() {
    std::shared_ptr<detail::Fence> fence = LW_TRY(make_fence(gpu_.context, gpu_.timeline, gpu_.timestamps));
    LW_TRY(wait_for(fence));
    return fence;
}

Result<void> Queue::wait_for(const std::shared_ptr<detail::Fence>& fence) {
    const Lock lock = gpu_.context.lock();
    last_batch_ = std::max(last_batch_, batch_of(*fence));
    return {};
}

Result<std::shared_ptr<detail::Sequence>> Queue::prepare(std::span<const detail::Command> commands) {
    auto list = std::make_shared<StepList>();
    const Lock lock = gpu_.context.lock();
    for (const detail::Command& command : commands) LW_TRY(plan_steps(gpu_, command, list->steps));
    LW_TRY(bind_steps(gpu_, list->steps, *fault_));
    return list;
}

Result<void> Queue::replay(const std::shared_ptr<detail::Sequence>& sequence) {
    Lock lock = gpu_.context.lock();
    return encode(lock, static_cast<const StepList&>(*sequence).steps);
}

Result<detail::Interval> Queue::time(const std::function<Result<void>()>& add) {
    if (!gpu_.context.adapter.has_timestamps) return detail::Queue::time(add);
    detail::Interval interval;
    to_time_ = &interval;
    const Result<void> added = add();
    to_time_ = nullptr;
    return added.transform([&] { return std::move(interval); });
}

Result<void> Queue::add(const std::function<Result<void>(Timeline&)>& work) {
    Lock lock = gpu_.context.lock();
    LW_TRY(work(gpu_.timeline));
    last_batch_ = gpu_.timeline.latest();
    return gpu_.timeline.pace(lock);
}

Result<void> Queue::flush() {
    const Lock lock = gpu_.context.lock();
    return gpu_.timeline.submit();
}

Result<void> Queue::finish() {
    Lock lock = gpu_.context.lock();
    LW_TRY(gpu_.timeline.wait(lock, last_batch_));
    return gpu_.context.take_stray_error();
}

bool Queue::idle() {
    const Lock lock = gpu_.context.lock();
    return gpu_.timeline.has_ended(last_batch_);
}

}  // namespace lanewise::webgpu
