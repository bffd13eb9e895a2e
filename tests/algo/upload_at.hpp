#pragma once

#include "support/outcome.hpp"

#include <lanewise/device.hpp>

#include <cstddef>
#include <vector>

namespace lanewise::test {

/// A copy that starts `offset` elements into its buffer, so that any but 0 spoils its alignment.
template <class T>
BufferSlice<T> upload_at(const Device& device, const std::vector<T>& values, std::size_t offset) {
    const BufferSlice<T> copy = must(must(device.alloc<T>(offset + values.size())).slice(offset, values.size()));
    must(device.stream().write(copy, values));
    return copy;
}

}  // namespace lanewise::test
