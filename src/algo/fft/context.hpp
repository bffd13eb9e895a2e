#pragma once
// What one call carries to each of its steps.

#include "algo/fft/complex.hpp"
#include "algo/fft/tuning.hpp"

#include <lanewise/buffer.hpp>
#include <lanewise/device.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lanewise::algo::fourier {

using Signals = BufferSlice<Complex>;

/// A stack of buffers, which each step of a call takes over from the one before. The device's pool would not do that
/// for large ones, nor in a recording, which keeps all that it has used.
class Scratch {
public:
    /// Gives back what is taken while it lives.
    class Scope {
    public:
        explicit Scope(Scratch& scratch) : scratch_(scratch), taken_(scratch.taken_) {}
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope() { scratch_.taken_ = taken_; }

    private:
        Scratch& scratch_;
        std::size_t taken_;
    };

    explicit Scratch(const Stream& stream) : stream_(stream) {}

    Result<Signals> take(std::uint64_t points) {
        if (taken_ == buffers_.size()) buffers_.emplace_back();
        Signals& buffer = buffers_[taken_++];
        if (buffer.size() < points) buffer = LW_TRY(stream_.alloc_for_overwrite<Complex>(points));
        return buffer.slice(0, points);
    }

private:
    const Stream& stream_;
    std::vector<Signals> buffers_;
    std::size_t taken_ = 0;
};

struct Context {
    const Stream& stream;
    const DeviceInfo& device;
    Tuning tuning = tuning_for(device);
    Scratch scratch{stream};
};

}  // namespace lanewise::algo::fourier
