#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lanewise::formats {

/// `count` zeros, in huge pages where the system offers them. Faulting in small ones costs more than decoding does.
template <class T>
std::vector<T> large_vector(std::size_t count) {
    constexpr std::uintptr_t huge_page = 2 << 20;
    std::vector<T> zeros;
    zeros.reserve(count);
    const auto start = reinterpret_cast<std::uintptr_t>(zeros.data());
    const std::uintptr_t first = (start + huge_page - 1) / huge_page * huge_page;
    const std::uintptr_t end = (start + count * sizeof(T)) / huge_page * huge_page;
    if (first < end) ::madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
    zeros.resize(count);
    return zeros;
}

}  // namespace lanewise::formats
