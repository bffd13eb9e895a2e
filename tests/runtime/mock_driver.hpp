#pragma once
// Stands in for libcuda. Work is put off until something waits for it, which is the worst case for lifetimes and
// order, and every address is checked when the work runs.

#include <lanewise/detail/abi.hpp>
#include <lanewise/device.hpp>

#include "runtime/cuda/api.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace lanewise::test {

/// What every mock kernel takes. The symbol "add" adds `value` to each word, and "fault" faults at site `value`.
struct MockArguments {
    detail::LaunchHeader header;
    detail::ViewSlot words;
    std::uint32_t value;
};

struct MockCard {
    // To be set before `open`.
    int capability = 90;
    std::size_t memory_bytes = 256 << 20;

    cuda::Status load_status = cuda::Status::success;
    std::string compiler_log;
    cuda::Status sticky = cuda::Status::success;  ///< What every call returns, once set.

    std::vector<std::string> loaded;  ///< The text of each module.
    /// What has been put on streams: "launch 3x256", "launch 3x256 overlapped", "copy", "event", "graph" and so on.
    std::vector<std::string> trace;
    std::vector<unsigned> shared_bytes;       ///< The dynamic shared memory of each launch.
    std::vector<cuda::StreamHandle> streams;  ///< Of each entry that was ever in `trace`.
    std::vector<std::string> misuses;
    std::vector<int> linked_peers;  ///< The ordinal in each call of cuCtxEnablePeerAccess.
    int calls = 0;                  ///< Of those that need a context.
    int allocations = 0;            ///< Of device or pinned memory.
    int host_waits = 0;             ///< Calls that make queued work run.
    std::map<std::uint64_t, std::size_t> device_blocks;
    std::map<std::uint64_t, std::size_t> pinned_blocks;
    int live_objects = 0;  ///< Streams, events and graphs.

    int ordinal = 0;
    [[nodiscard]] Device open() const;
};

/// A card that no test has used, since a device stays open. The first call puts the mock in the driver's place.
MockCard& new_card(int driver_version = 13000);

const cuda::Api& mock_api();

}  // namespace lanewise::test
