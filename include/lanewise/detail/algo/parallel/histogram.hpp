#pragma once
// The histogram's kernels, and the arithmetic of even bins. Each group counts in bins of its own, where they fit in
// shared memory, and adds those to the result at its end.

#include <lanewise/algo/load_store.hpp>
#include <lanewise/atomic.hpp>
#include <lanewise/detail/algo/parallel/operands.hpp>
#include <lanewise/detail/algo/parallel/steps.hpp>
#include <lanewise/detail/algo/parallel/tuning.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace lanewise::algo::detail::parallel {

inline constexpr std::uint32_t no_bin = UINT32_MAX;

/// Shares the elements among the launch's threads, in no order. Needs: fewer than 2^32 of them.
template <TileShape Shape, class T, class Visit>
void for_each_element(Group<Shape.threads> group, Slice<const T> in, const Visit& visit) {
    const auto size = static_cast<std::uint32_t>(in.size());
    if constexpr (Shape.threads == 1) {
        const std::uint32_t share = divide_up(size, group.count());
        const std::uint64_t first = std::uint64_t{group.id()} * share;
        const std::uint64_t last = first + count_from(first, size, share);
        for (std::uint64_t index = first; index < last; ++index) visit(in.unchecked()[index]);
    } else {
        const std::uint32_t whole_tiles = size / Shape.size();
        LW_UNROLL_BY(1)
        for (std::uint32_t tile = group.id(); tile < whole_tiles; tile += group.count()) {
            const auto items = load_striped<Shape.items(), Shape.length>(group, in, tile * Shape.size(), blank<T>());
            LW_UNROLL
            for (const T& item : items) visit(item);
        }
        LW_UNROLL_BY(1)
        for (std::uint32_t i = group.global_id(); i < size % Shape.size(); i += group.count() * Shape.threads) {
            visit(in.unchecked()[whole_tiles * Shape.size() + i]);
        }
    }
}

/// Calls `count_into(bins)` with the group's own bins, or with `counts` if the launch gave it none.
template <std::uint32_t N, class CountInto>
void with_own_bins(Group<N> group, bool has_own, Slice<std::uint32_t> counts, const CountInto& count_into) {
    if (!has_own) return count_into(counts.unchecked());
    const auto own = group.template dynamic_shared<std::uint32_t>().unchecked();
    const auto bins = static_cast<std::uint32_t>(counts.size());
    for (std::uint32_t bin = group.local_id(); bin < bins; bin += N) own[bin] = 0;
    group.barrier();
    count_into(own);
    group.barrier();
    for (std::uint32_t bin = group.local_id(); bin < bins; bin += N) {
        if (own[bin] != 0) atomic_add(counts.unchecked()[bin], own[bin]);
    }
}

template <TileShape Shape, class T, class BinOf>
struct CountBins {
    BinOf bin_of;
    bool has_own_bins;

    void operator()(Group<Shape.threads> group, Slice<const T> in, Slice<std::uint32_t> counts) const {
        if constexpr (Shape.threads == 1) {
            only_on_cpu();
        } else {
            only_on_gpus();
        }
        with_own_bins(group, has_own_bins, counts, [&](Unchecked<std::uint32_t> bins) {
            const auto count = [&](const T& element) {
                // NOLINTNEXTLINE(bugprone-signed-char-misuse): a negative bin must become one that is too large.
                const auto bin = static_cast<std::uint64_t>(bin_of(element));
                if (bin < counts.size()) atomic_add(bins[bin], 1);
            };
            for_each_element<Shape>(group, in, count);
        });
    }
};

struct HistogramPlan {
    std::uint32_t groups;
    std::size_t shared_bytes;  ///< 0 if the bins do not fit.
};

/// Checks the arguments. A group is worth its bins only if it has at least `tile` elements to count.
Result<HistogramPlan> plan_histogram(std::string_view operation, const DeviceInfo& device, const Operand& in,
                                     const Operand& counts, std::uint32_t tile);

template <class T, class BinOf>
Result<void> launch_histogram(std::string_view operation, const Stream& stream, const BinOf& bin_of,
                              const BufferSlice<T>& in, const BufferSlice<std::uint32_t>& counts) {
    constexpr TileShape shape = shape_for<T>(histogram_tuning);
    const DeviceInfo& device = *LW_TRY(device_of(stream));
    const std::uint32_t tile = runs_loops(device) ? cpu_tile_size<T> : shape.size();
    const HistogramPlan plan = LW_TRY(plan_histogram(operation, device, {"in", in}, {"counts", counts}, tile));
    LW_TRY(clear(stream, counts));
    if (runs_loops(device)) {
        return stream.launch(Groups<1>{plan.groups, plan.shared_bytes},
                             CountBins<TileShape{1, 1, 1}, T, BinOf>{bin_of, plan.shared_bytes > 0}, in, counts);
    }
    return stream.launch(Groups<shape.threads>{plan.groups, plan.shared_bytes},
                         CountBins<shape, T, BinOf>{bin_of, plan.shared_bytes > 0}, in, counts);
}

/// The type of the ends of even bins of `T`: wide enough for one past the greatest of a narrow integer.
template <class T>
using LevelOf = std::conditional_t<std::integral<T>, std::conditional_t<sizeof(T) < 8, std::int64_t, T>,
                                   std::conditional_t<std::same_as<T, double>, double, float>>;

template <class Level>
class EvenBins;

/// Exact: the bin is `(x - lower) * bins / (upper - lower)`, rounded down.
template <std::integral Level>
class EvenBins<Level> {
public:
    static bool is_range(Level lower, Level upper) { return lower < upper; }

    EvenBins(Level lower, Level upper, std::uint32_t bins)
        : lower_(static_cast<std::uint64_t>(lower)),
          width_(static_cast<std::uint64_t>(upper) - lower_),
          whole_(static_cast<std::uint32_t>(bins / width_)),
          remainder_(static_cast<std::uint32_t>(bins % width_)),
          fraction_(static_cast<std::uint64_t>((Wide{remainder_} << 64) / width_)) {}

    std::uint32_t operator()(Level x) const {
        const std::uint64_t offset = static_cast<std::uint64_t>(x) - lower_;
        if (offset >= width_) return no_bin;
        const std::uint32_t bin = static_cast<std::uint32_t>(offset) * whole_;
        if (remainder_ == 0) return bin;
        // The fraction was rounded down, so this is right or one too low.
        const auto more = static_cast<std::uint32_t>(Wide{offset} * fraction_ >> 64);
        return bin + more + (Wide{offset} * remainder_ >= Wide{more + 1} * width_ ? 1 : 0);
    }

private:
    __extension__ using Wide = unsigned __int128;
    std::uint64_t lower_;
    std::uint64_t width_;
    // Bins for each unit of `x`: `whole_ + remainder_ / width_`, of which the second term is `fraction_ / 2^64`.
    std::uint32_t whole_;
    std::uint32_t remainder_;
    std::uint64_t fraction_;
};

template <std::floating_point Level>
class EvenBins<Level> {
public:
    static bool is_range(Level lower, Level upper) { return lower < upper && std::isfinite(upper - lower); }

    EvenBins(Level lower, Level upper, std::uint32_t bins)
        : lower_(lower), upper_(upper), scale_(static_cast<Level>(bins) / (upper - lower)), last_(bins - 1) {}

    std::uint32_t operator()(Level x) const {
        if (std::isnan(x) || x < lower_ || x >= upper_) return no_bin;
        const Level place = (x - lower_) * scale_;
        return place < static_cast<Level>(last_) ? static_cast<std::uint32_t>(place) : last_;
    }

private:
    Level lower_;
    Level upper_;
    Level scale_;
    std::uint32_t last_;
};

}  // namespace lanewise::algo::detail::parallel
