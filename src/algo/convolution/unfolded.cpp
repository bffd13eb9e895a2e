#include "algo/convolution/unfolded.hpp"

#include "algo/convolution/tuning.hpp"
#include "algo/network/operands.hpp"

#include <lanewise/algo/gemm.hpp>
#include <lanewise/algo/transpose.hpp>
#include <lanewise/kernel.hpp>

#include <algorithm>

namespace lanewise::algo::detail {
namespace {

/// `at` is a row from `top`, a tap, and a channel. `patches` counts its channels in Words.
template <class Word>
void unfold_word(Point<3> at, Patches patches, std::uint32_t top, Slice<const Word> x, Disjoint<Word> rows) {
    const std::uint64_t index = patches.locate(patches.patch(top + at[0]), at[1], at[2]);
    Word word{};
    if (index != Patches::absent) word = x.unchecked()[index];
    rows[at] = word;
}

template <std::size_t Bytes, class T>
Result<void> unfold(const Stream& stream, Patches patches, std::uint32_t top, std::uint32_t count,
                    const BufferSlice<T>& x, const BufferSlice<T>& rows) {
    using Word = WordOf<Bytes>;
    patches.channels /= Bytes / sizeof(T);
    const Extent extent{count, patches.taps(), patches.channels};
    return stream.launch(extent, kernel<unfold_word<Word>>, patches, top, LW_TRY(x.template as<Word>()),
                         LW_TRY(shaped(LW_TRY(rows.template as<Word>()), extent)));
}

/// Calls `use(patches, y)` with the same rows of each, and at least once.
template <class T, class Use>
Result<void> for_each_band(const Stream& stream, const DeviceInfo& device, const Convolution<T>& job, Use use) {
    const Patches& patches = job.patches;
    const std::size_t room =
        std::min(device.is_software ? unfolded_bytes_on_cpu : unfolded_bytes_on_gpu, device.max_view_bytes);
    const std::size_t row_bytes = std::max<std::size_t>(patches.columns() * sizeof(T), 1);
    const auto band =
        static_cast<std::uint32_t>(std::min<std::size_t>(std::max<std::size_t>(room / row_bytes, 1), patches.rows()));
    const BufferSlice<T> rows = LW_TRY(stream.alloc_for_overwrite<T>(std::size_t{band} * patches.columns()));
    const bool is_wide = patches.channels * sizeof(T) % 16 == 0 && job.x.is_aligned_to(16);
    std::uint32_t top = 0;
    do {
        const std::uint32_t count = std::min(band, patches.rows() - top);
        LW_TRY((is_wide ? unfold<16, T> : unfold<sizeof(T), T>)(stream, patches, top, count, job.x, rows));
        const BufferSlice<T> y = LW_TRY(job.y.slice(std::size_t{top} * job.outputs, std::size_t{count} * job.outputs));
        LW_TRY(
            use(LW_TRY(matrix(rows, Extent{count, patches.columns()})), LW_TRY(matrix(y, Extent{count, job.outputs}))));
        top += count;
    } while (top < patches.rows());
    return {};
}

template <class T>
void narrow(Index i, Slice<const float> sums, Disjoint<T> out) {
    out[i] = sums[i];
}

}  // namespace

template <class T>
Result<void> convolve_unfolded(const Stream& stream, const DeviceInfo& device, const Convolution<T>& job) {
    const Matrix<T> filters = LW_TRY(matrix(job.filters, Extent{job.outputs, job.patches.columns()}));
    return for_each_band(stream, device, job, [&](const Matrix<T>& patches, const Matrix<T>& y) -> Result<void> {
        const bool has_bias = job.bias.size() != 0;
        if (has_bias) LW_TRY(copy_padded(stream, LW_TRY(matrix(job.bias, {y.layout().rows, job.outputs, 0})), y));
        return gemm(stream, patches, filters.transposed(), y, {.beta = has_bias ? 1.F : 0.F});
    });
}

template <class T>
Result<void> correlate_unfolded(const Stream& stream, const DeviceInfo& device, const Convolution<T>& job) {
    BufferSlice<float> sums;
    if constexpr (std::same_as<T, float>) {
        sums = job.filters;
    } else {
        sums = LW_TRY(stream.alloc_for_overwrite<float>(job.filters.size()));
    }
    const Matrix<float> total = LW_TRY(matrix(sums, Extent{job.outputs, job.patches.columns()}));
    float kept = 0;
    LW_TRY(for_each_band(stream, device, job, [&](const Matrix<T>& patches, const Matrix<T>& dy) {
        return gemm(stream, dy.transposed(), patches, total, {.beta = std::exchange(kept, 1)});
    }));
    if constexpr (!std::same_as<T, float>) LW_TRY(stream.launch(sums.size(), kernel<narrow<T>>, sums, job.filters));
    return {};
}

#define LW_INSTANTIATE(T)                                         \
    template decltype(convolve_unfolded<T>) convolve_unfolded<T>; \
    template decltype(correlate_unfolded<T>) correlate_unfolded<T>;
LW_FOR_NETWORK_FLOATS(LW_INSTANTIATE)

}  // namespace lanewise::algo::detail
