#pragma once

#include "message/message.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/cuda.hpp"
#include "runtime/device_state.hpp"

namespace lanewise::cuda {

/// An error that starts with `operation` where the device is lost, or is not a `cuda` one.
inline Result<Context*> context_for(detail::DeviceState& device, std::string_view operation) {
    LW_TRY(device.usable());
    if (device.info().kind == DeviceKind::cuda) return &context_of(device.backend());
    return failure(ErrorKind::unsupported, "{}: {} is not a CUDA device; use Device::open(\"cuda\")", operation,
                   device.info().name);
}

}  // namespace lanewise::cuda
