#include "runtime/webgpu/fence.hpp"

#include "runtime/host/wakeup.hpp"

#include <optional>

namespace lanewise::webgpu {
namespace {

constexpr std::uint32_t slots_per_set = 256;
/// Queries are resolved to offsets that are multiples of this.
constexpr std::size_t resolve_alignment = 256;

class Fence final : public detail::Fence {
public:
    Fence(Context& context, Timeline& timeline, Timestamps& timestamps)
        : context_(context), timeline_(timeline), timestamps_(timestamps) {}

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
        return timeline_.wait(lock, batch_);
    }

    Result<double> seconds_since(detail::Fence& earlier) override {
        const auto& start = static_cast<Fence&>(earlier);
        Lock lock = context_.lock();
        if (slot_) return timestamps_.seconds_between(lock, *start.slot_, *slot_);
        return std::chrono::duration<double>(*seen_ - *start.seen_).count();
    }

private:
    Context& context_;
    Timeline& timeline_;
    Timestamps& timestamps_;
    std::uint64_t batch_ = 0;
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

Result<double> Timestamps::seconds_between(Lock& lock, std::uint32_t earlier, std::uint32_t later) {
    LW_TRY(context_.usable());
    std::int64_t ticks[resolve_alignment / sizeof(std::int64_t) + 1];
    if (!resolved_.handle) {
        resolved_ = LW_TRY(context_.make_buffer(WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc, sizeof ticks));
    }
    const auto resolve = [&](std::uint32_t slot, std::size_t offset) {
        api().CommandEncoderResolveQuerySet(timeline_.encoder(), sets_[slot / slots_per_set].get(),
                                            slot % slots_per_set, 1, resolved_.handle.get(), offset);
    };
    resolve(earlier, 0);
    resolve(later, resolve_alignment);
    LW_TRY(timeline_.read(std::as_writable_bytes(std::span(ticks)), {&resolved_, 0}));
    LW_TRY(timeline_.wait(lock, timeline_.latest()));
    return static_cast<double>(std::span(ticks).back() - ticks[0]) * seconds_per_tick(context_.queue());
}

Result<std::shared_ptr<detail::Fence>> make_fence(Context& context, Timeline& timeline, Timestamps& timestamps) {
    auto fence = std::make_shared<Fence>(context, timeline, timestamps);
    LW_TRY(fence->place());
    return fence;
}

std::uint64_t batch_of(const detail::Fence& fence) { return static_cast<const Fence&>(fence).batch(); }

}  // namespace lanewise::webgpu
