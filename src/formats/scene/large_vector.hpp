#pragma once

#include "formats/system/files.hpp"

#include <cstddef>
#include <vector>

namespace lanewise::formats {

/// `count` zeros, in huge pages where the system offers them. Faulting in small ones costs more than decoding does.
template <class T>
std::vector<T> large_vector(std::size_t count) {
    std::vector<T> zeros;
    zeros.reserve(count);
    system::prefer_huge_pages(zeros.data(), count * sizeof(T));
    zeros.resize(count);
    return zeros;
}

}  // namespace lanewise::formats
