#include "runtime/host/parallel_copy.hpp"

#include "runtime/host/thread_pool.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace lanewise::host {

void parallel_copy(void* to, const void* from, std::size_t bytes) {
    constexpr std::size_t piece_bytes = 256 << 10;
    if (bytes <= 2 * piece_bytes) {
        if (bytes > 0) std::memcpy(to, from, bytes);
        return;
    }
    Pace pace;
    const auto pieces = static_cast<std::uint32_t>((bytes + piece_bytes - 1) / piece_bytes);
    ThreadPool::shared().run(pieces, 1, pace, [&](std::uint32_t first, std::uint32_t last) {
        const std::size_t start = first * piece_bytes;
        std::memcpy(static_cast<std::byte*>(to) + start, static_cast<const std::byte*>(from) + start,
                    std::min(last * piece_bytes, bytes) - start);
    });
}

}  // namespace lanewise::host
