#pragma once

#include <lanewise/device.hpp>
#include <lanewise/stream.hpp>

namespace lanewise::detail {

struct Internals {
    static DeviceState& of(const Device& device) { return *device.state_; }
    static Device device_over(DeviceState& state) { return Device(state); }
    static Stream stream_over(Shared<StreamState> state) { return Stream(std::move(state)); }
    static Result<StreamState*> of(const Stream& stream) {
        if (!stream.state_) return Stream::empty_error();
        return stream.state_.get();
    }
};

}  // namespace lanewise::detail
