#pragma once

#include <lanewise/device.hpp>

#include <algorithm>
#include <vector>

namespace lanewise::gfx {

/// What the host fills each frame, and the buffer that shaders read it from. The first `upload` settles the size, so
/// that bind groups stay valid.
template <class T>
struct HostArray {
    std::vector<T> values;
    Buffer<T> buffer;

    Result<void> upload(const Device& device) {
        // WebGPU binds one element at least.
        if (buffer.size() == 0) buffer = LW_TRY(device.alloc<T>(std::max<std::size_t>(values.size(), 1)));
        if (values.empty()) return {};
        return device.stream().write(buffer, values);
    }
};

}  // namespace lanewise::gfx
