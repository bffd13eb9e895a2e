#include "runtime/webgpu/readback.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace lanewise::webgpu {
namespace {

constexpr std::size_t least_readback_bytes = 4 << 10;
constexpr std::size_t most_spare_bytes = 5 * transfer_bytes;

}  // namespace

Result<GpuBuffer> ReadbackPool::take(std::size_t least_bytes) {
    const std::size_t bytes = std::bit_ceil(std::max(least_bytes, least_readback_bytes));
    const auto found = std::ranges::find(spare_, bytes, &GpuBuffer::bytes);
    if (found == spare_.end()) return context_.make_buffer(WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, bytes);
    GpuBuffer buffer = std::move(*found);
    spare_.erase(found);
    spare_bytes_ -= bytes;
    return buffer;
}

void ReadbackPool::give_back(GpuBuffer buffer) {
    spare_bytes_ += buffer.bytes;
    spare_.push_back(std::move(buffer));
    while (spare_bytes_ > most_spare_bytes) {
        spare_bytes_ -= spare_.front().bytes;
        spare_.erase(spare_.begin());
    }
}

Result<void> Readbacks::add(ReadbackPool& pool, WGPUCommandEncoder encoder, Position from, std::size_t bytes,
                            Receiver receiver) {
    // WebGPU copies whole words.
    const std::size_t begin = round_down(from.offset, 4);
    const std::size_t copied = round_up(from.offset + bytes, 4) - begin;
    if (carriers_.empty() || carriers_.back().used + copied > carriers_.back().buffer.bytes) {
        GpuBuffer buffer = LW_TRY(pool.take(copied));
        carriers_.push_back({.buffer = std::move(buffer)});
    }
    Carrier& carrier = carriers_.back();
    api().CommandEncoderCopyBufferToBuffer(encoder, from.buffer->handle.get(), begin, carrier.buffer.handle.get(),
                                           carrier.used, copied);
    carrier.parcels.push_back({carrier.used + from.offset - begin, bytes, std::move(receiver)});
    carrier.used += copied;
    return {};
}

void Readbacks::map(Countdown& countdown) const {
    for (const Carrier& carrier : carriers_) await_mapping(carrier.buffer.handle.get(), carrier.used, countdown);
}

void Readbacks::deliver(ReadbackPool& pool) {
    for (Carrier& carrier : std::exchange(carriers_, {})) {
        WGPUBuffer buffer = carrier.buffer.handle.get();
        const auto* mapped = static_cast<const std::byte*>(api().BufferGetConstMappedRange(buffer, 0, carrier.used));
        for (const Parcel& parcel : carrier.parcels) parcel.receiver({mapped + parcel.offset, parcel.bytes});
        api().BufferUnmap(buffer);
        pool.give_back(std::move(carrier.buffer));
    }
}

}  // namespace lanewise::webgpu
