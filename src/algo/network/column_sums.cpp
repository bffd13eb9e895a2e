#include "algo/network/column_sums.hpp"

#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/kernel.hpp>

#include "algo/network/tuning.hpp"

#include <algorithm>
#include <bit>

namespace lanewise::algo::detail {
namespace {

constexpr std::uint32_t threads = 256;
constexpr std::uint32_t sector_bytes = 32;

/// A group takes `across` columns of `band` rows. Each band gives a row of sums.
struct Bands {
    std::uint64_t rows;
    std::uint32_t columns;
    std::uint32_t across;
    std::uint32_t band;
};

template <class From, class To>
void sum_band(Group<threads> group, Bands bands, Slice<const From> matrix, Slice<To> sums) {
    const std::uint32_t thread = group.local_id();
    const std::uint32_t strips = divide_up(bands.columns, bands.across);
    const std::uint64_t band = group.id() / strips;
    const std::uint32_t column = group.id() % strips * bands.across + thread % bands.across;
    const auto rows = static_cast<std::uint32_t>(std::min<std::uint64_t>(bands.band, bands.rows - band * bands.band));

    float sum = 0;
    if (column < bands.columns) {
        const From* const top = matrix.unchecked().data() + band * bands.band * bands.columns + column;
        LW_UNROLL_BY(8)
        for (std::uint32_t row = thread / bands.across; row < rows; row += threads / bands.across) {
            sum += top[std::uint64_t{row} * bands.columns];
        }
    }
    const auto partial = group.shared<float, threads>().unchecked();
    for (std::uint32_t half = threads / 2; half >= bands.across; half /= 2) {
        if (thread >= half && thread < 2 * half) partial[thread] = sum;
        group.barrier();
        if (thread < half) sum += partial[thread + half];
    }
    if (thread < bands.across && column < bands.columns) sums[band * bands.columns + column] = sum;
}

}  // namespace

template <NetworkFloat From, NetworkFloat T>
Result<void> sum_columns(const Stream& stream, const BufferSlice<From>& matrix, const BufferSlice<T>& sums) {
    if (sums.size() == 0) return {};
    const auto columns = static_cast<std::uint32_t>(sums.size());
    const std::uint64_t rows = matrix.size() / columns;
    const auto down = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(std::bit_ceil(rows / rows_for_a_thread), threads * sizeof(From) / sector_bytes));
    const Bands bands{rows, columns, threads / down, down * most_rows_for_a_thread};
    const std::uint32_t strips = divide_up(columns, bands.across);
    if (rows <= bands.band)
        return stream.launch(Groups<threads>{strips}, kernel<sum_band<From, T>>, bands, matrix, sums);

    const std::uint64_t count = divide_up(rows, bands.band);
    const Buffer<float> partial = LW_TRY(stream.alloc_for_overwrite<float>(count * columns));
    LW_TRY(stream.launch(Groups<threads>{count * strips}, kernel<sum_band<From, float>>, bands, matrix, partial));
    return sum_columns<float, T>(stream, partial, sums);
}

template decltype(sum_columns<float, float>) sum_columns<float, float>;
template decltype(sum_columns<float, half>) sum_columns<float, half>;
template decltype(sum_columns<float, bfloat16>) sum_columns<float, bfloat16>;
template decltype(sum_columns<half, half>) sum_columns<half, half>;
template decltype(sum_columns<bfloat16, bfloat16>) sum_columns<bfloat16, bfloat16>;

}  // namespace lanewise::algo::detail
