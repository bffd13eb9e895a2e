// The parts of the templates that need no type of the user's.

#include <lanewise/algo/scan.hpp>
#include <lanewise/algo/transform.hpp>
#include <lanewise/detail/algo/parallel/histogram.hpp>
#include <lanewise/detail/algo/parallel/steps.hpp>

#include <algorithm>

namespace lanewise::algo::detail::parallel {

Result<void> clear(const Stream& stream, const BufferSlice<std::uint32_t>& words) { return fill(stream, words, 0); }

Result<void> sum_up(const Stream& stream, const BufferSlice<std::uint64_t>& counts) {
    return inclusive_scan(stream, counts, counts);
}

Result<HistogramPlan> plan_histogram(std::string_view operation, const DeviceInfo& device, const Operand& in,
                                     const Operand& counts, std::uint32_t tile) {
    LW_TRY(check_limit(operation, in, UINT32_MAX));
    LW_TRY(check_limit(operation, counts, UINT32_MAX));
    LW_TRY(check_separate(operation, counts, {in}));
    const std::uint64_t bytes = counts.size * sizeof(std::uint32_t);
    // Not all of shared memory, since the compiler may need a few bytes of its own.
    const bool fits = bytes + 256 <= device.max_shared_bytes && (counts.size <= most_shared_bins || runs_loops(device));
    const std::uint64_t worthwhile = divide_up(in.size, std::max<std::uint64_t>(tile, fits ? counts.size : 0));
    const std::uint32_t most = std::max(device.compute_units, 1U) * histogram_groups_per_unit;
    return HistogramPlan{static_cast<std::uint32_t>(std::min<std::uint64_t>(worthwhile, most)), fits ? bytes : 0};
}

}  // namespace lanewise::algo::detail::parallel
