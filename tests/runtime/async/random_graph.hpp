#pragma once
// Seeded graphs of operations, each compared with a serial evaluation on the host.

#include <lanewise/lazy.hpp>

#include <cstdint>
#include <functional>
#include <vector>

namespace lanewise::test {

using Words = std::vector<std::uint32_t>;
using LazyWords = Operation<BufferSlice<std::uint32_t>>;

/// The one kernel that the graphs use: each word becomes `word * factor + value`.
struct GraphKernel {
    std::uint32_t factor;
    std::function<Operation<>(const Device&, const LazyWords&, std::uint32_t value)> launch;
};

/// Launches, copies and reads on overlapping ranges of a few buffers, with few stated dependencies.
void check_graph_with_hazards(const std::vector<Device>& devices, const GraphKernel& kernel, std::uint32_t seed);
/// Each node makes a buffer from earlier nodes'. Some pass through the host, and some fail.
void check_dataflow_graph(const std::vector<Device>& devices, const GraphKernel& kernel, std::uint32_t seed);

}  // namespace lanewise::test
