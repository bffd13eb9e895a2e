#pragma once
// The host reads a buffer only through a copy in another, which is mapped once the device has made that copy.

#include "runtime/webgpu/context.hpp"

#include <functional>
#include <span>
#include <vector>

namespace lanewise::webgpu {

/// The most that one batch reads back, or writes, at a time.
inline constexpr std::size_t transfer_bytes = 16 << 20;

/// Mappable buffers that are not in use.
class ReadbackPool {
public:
    explicit ReadbackPool(Context& context) : context_(context) {}

    Result<GpuBuffer> take(std::size_t least_bytes);
    void give_back(GpuBuffer buffer);

private:
    Context& context_;
    std::vector<GpuBuffer> spare_;
    std::size_t spare_bytes_ = 0;
};

/// What one batch reads back.
class Readbacks {
public:
    using Receiver = std::function<void(std::span<const std::byte>)>;

    /// Encodes a copy of any range, whose bytes `deliver` will give to `receiver`.
    Result<void> add(ReadbackPool& pool, WGPUCommandEncoder encoder, Position from, std::size_t bytes,
                     Receiver receiver);
    /// Needs: the batch has been submitted.
    void map(Countdown& countdown) const;
    /// Needs: the countdown has ended, and has not failed.
    void deliver(ReadbackPool& pool);

private:
    struct Parcel {
        std::size_t offset;
        std::size_t bytes;
        Receiver receiver;
    };
    struct Carrier {
        GpuBuffer buffer;
        std::size_t used = 0;
        std::vector<Parcel> parcels;
    };
    std::vector<Carrier> carriers_;
};

}  // namespace lanewise::webgpu
