#pragma once
// Hopper's copy engine, for runs of bytes. Addresses and sizes are multiples of 16, and the bytes count at `landed`.

#include <lanewise/sm90/barrier.hpp>

#include <cstddef>
#include <cstdint>

namespace lanewise::llm {

struct alignas(128) CacheLine {
    std::byte bytes[128];
};

inline void copy_bulk(void* shared, const void* global, std::uint32_t bytes, sm90::Barrier& landed) {
    ptx<"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];">(
        shared_address(shared), global, bytes, shared_address(&landed));
}

/// For bytes that will not be wanted again soon, so that they leave the cache first.
inline void copy_bulk_once(void* shared, const void* global, std::uint32_t bytes, sm90::Barrier& landed) {
    const auto policy = pure_ptx<"createpolicy.fractional.L2::evict_first.b64 %0, 1.0;", std::uint64_t>();
    ptx<"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint [%0], [%1], %2, [%3], %4;">(
        shared_address(shared), global, bytes, shared_address(&landed), policy);
}

}  // namespace lanewise::llm
