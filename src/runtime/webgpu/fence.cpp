#include "runtime/webgpu/fence.hpp"

#include "runtime/host/wakeup.hpp"

#include <algorithm>
#include <optional>

namespace lanewise::webgpu {
namespace {

constexpr std::uint32_t slots_per_set = 256;
/// Queries are resolved to offsets that are multiples of this.
constexpr std::size_t resolve_alignment = 256;
constexpr std::size_t slots_per_read = 1024;

class Fence final : public detail::Fence {
public:
    Fence(Context& context, Timeline& timeline, Timestamps& timestamps,
          std::optional<std::uint32_t> slot = std::nullopt, std::uint64_t batch = 0)
        : context_(context), timeline_(timeline), timestamps_(timestamps), batch_(batch), slot_(slot) {}

    ~Fence() override {
        const Lock lock = context_.lock();
        if (slot_) timestamps_.give_back(*slot_);
    }

    Result<void> place() {
        Lock lock = context_.lock();
        LW_TRY(context_.usable());
        if (context_.adapter.has_timestamps) {
            slot_ = LW_TRY(timestamps_.write());
        } else {
            seen_ = std::make_shared<host::Clock::time_point>();
            timeline_.at_end([seen = seen_] { *seen = host::Clock::now(); });
        }
        batch_ = timeline_.latest();
        LW_TRY(timeline_.submit());
        return timeline_.pace(lock);
    }

    [[nodiscard]] std::uint64_t batch() const { return batch_; }

    bool reached() override {
        const Lock lock = context_.lock();
        return timeline_.has_ended(batch_);
    }

    Result<void> wait() override {
        Lock lock = context_.lock();
        LW_TRY(timeline_.wait(lock, batch_));
        // There every wait is for a fence.
        return host::is_browser ? context_.take_stray_error() : Result<void>();
    }

    Result<double> seconds_since(detail::Fence& earlier) override {
        const auto& start = static_cast<Fence&>(earlier);
        Lock lock = context_.lock();
        if (!slot_) return std::chrono::duration<double>(*seen_ - *start.seen_).count();
        const std::uint32_t slots[] = {*start.slot_, *slot_};
        return LW_TRY(timestamps_.seconds_after_first(lock, slots)).front();
    }

    Result<std::vector<double>> seconds_until(std::span<detail::Fence* const> later) override {
        if (!slot_) return detail::Fence::seconds_until(later);
        std::vector<std::uint32_t> slots{*slot_};
        for (const detail::Fence* fence : later) slots.push_back(*static_cast<const Fence*>(fence)->slot_);
        Lock lock = context_.lock();
        return timestamps_.seconds_after_first(lock, slots);
    }

private:
    Context& context_;
    Timeline& timeline_;
    Timestamps& timestamps_;
    std::uint64_t batch_;
    std::optional<std::uint32_t> slot_;
    std::shared_ptr<host::Clock::time_point> seen_;  ///< Without timestamps: when the host saw that it was reached.
};

}  // namespace

Result<std::uint32_t> Timestamps::write() {
    if (free_.empty()) {
        const WGPUQuerySetDescriptor descriptor{.type = WGPUQueryType_Timestamp, .count = slots_per_set};
        Owned<WGPUQuerySet> set;
        LW_TRY(context_.checked([&] { set.reset(api().DeviceCreateQuerySet(context_.device(), &descriptor)); }));
        for (std::uint32_t slot = 0; slot < slots_per_set; ++slot) free_.push_back(sets_.size() * slots_per_set + slot);
        sets_.push_back(std::move(set));
    }
    const std::uint32_t slot = free_.back();
    free_.pop_back();
    // Standard WebGPU takes timestamps only at the ends of a pass.
    const WGPUComputePassTimestampWrites writes{sets_[slot / slots_per_set].get(), WGPU_QUERY_SET_INDEX_UNDEFINED,
                                                slot % slots_per_set};
    const WGPUComputePassDescriptor descriptor{.timestampWrites = &writes};
    const Owned<WGPUComputePassEncoder> pass(api().CommandEncoderBeginComputePass(timeline_.encoder(), &descriptor));
    api().ComputePassEncoderEnd(pass.get());
    return slot;
}

Result<std::vector<double>> Timestamps::seconds_after_first(Lock& lock, std::span<const std::uint32_t> slots) {
    LW_TRY(context_.usable());
    if (!resolved_.handle) {
        constexpr BufferUsage usage = WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc;
        resolved_ = LW_TRY(context_.make_buffer(usage, slots_per_read * resolve_alignment));
    }
    constexpr std::size_t stride = resolve_alignment / sizeof(std::int64_t);
    std::vector<std::int64_t> ticks(slots.size() * stride);
    for (std::size_t first = 0; first < slots.size(); first += slots_per_read) {
        const std::size_t count = std::min(slots_per_read, slots.size() - first);
        for (std::size_t index = 0; index < count; ++index) {
            const std::uint32_t slot = slots[first + index];
            api().CommandEncoderResolveQuerySet(timeline_.encoder(), sets_[slot / slots_per_set].get(),
                                                slot % slots_per_set, 1, resolved_.handle.get(),
                                                index * resolve_alignment);
        }
        const std::span part = std::span(ticks).subspan(first * stride, count * stride);
        LW_TRY(timeline_.read(std::as_writable_bytes(part), {&resolved_, 0}));
        LW_TRY(timeline_.wait(lock, timeline_.latest()));
    }
    const double period = seconds_per_tick(context_.queue());
    std::vector<double> seconds;
    for (std::size_t at = stride; at < ticks.size(); at += stride)
        seconds.push_back(static_cast<double>(ticks[at] - ticks[0]) * period);
    return seconds;
}

Result<std::shared_ptr<detail::Fence>> make_fence(Context& context, Timeline& timeline, Timestamps& timestamps) {
    auto fence = std::make_shared<Fence>(context, timeline, timestamps);
    LW_TRY(fence->place());
    return fence;
}

Result<std::shared_ptr<detail::Fence>> make_timestamp(Context& context, Timeline& timeline, Timestamps& timestamps) {
    const std::uint32_t slot = LW_TRY(timestamps.write());
    return std::make_shared<Fence>(context, timeline, timestamps, slot, timeline.latest());
}

std::uint64_t batch_of(const detail::Fence& fence) { return static_cast<const Fence&>(fence).batch(); }

}  // namespace lanewise::webgpu
