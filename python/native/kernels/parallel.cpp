#include "native/kernels/parallel.hpp"

#include <lanewise/algo/histogram.hpp>
#include <lanewise/algo/select.hpp>
#include <lanewise/algo/sort.hpp>
#include <lanewise/algo/transform.hpp>

namespace lanewise::python {
namespace {

Result<void> with_word(DType type, const auto& visit) {
    switch (size_of(type)) {
        case 1: return visit.template operator()<std::uint8_t>();
        case 2: return visit.template operator()<std::uint16_t>();
        case 4: return visit.template operator()<std::uint32_t>();
        default: return visit.template operator()<std::uint64_t>();
    }
}

void multiply_element(Index index, algo::MatrixLayout left, algo::MatrixLayout right, algo::MatrixLayout own,
                      Slice<const double> a, Slice<const double> b, Slice<double> c) {
    target::only<target::Feature::ptx, target::Feature::cpu>();
    const std::uint32_t column = index % own.columns, row = index / own.columns % own.rows;
    const std::uint32_t batch = index / own.columns / own.rows;
    double sum = 0;
    for (std::uint32_t k = 0; k < left.columns; ++k)
        sum += a[left.offset(batch % left.batches, row, k)] * b[right.offset(batch % right.batches, k, column)];
    c[own.offset(batch, row, column)] = sum;
}

}  // namespace

Result<void> select_flagged(const Stream& stream, DType type, const Bytes& in, const BufferSlice<std::uint8_t>& flags,
                            const Bytes& out, const BufferSlice<std::uint64_t>& count) {
    return with_word(type, [&]<class T>() -> Result<void> {
        return algo::select_flagged(stream, LW_TRY(in.as<T>()), flags, LW_TRY(out.as<T>()), count);
    });
}

Result<void> gather(const Stream& stream, DType type, const Bytes& in, const BufferSlice<std::int64_t>& indices,
                    const Bytes& out) {
    return with_word(type, [&]<class T>() -> Result<void> {
        return algo::gather(stream, LW_TRY(in.as<T>()), indices, LW_TRY(out.as<T>()));
    });
}

Result<void> sort(const Stream& stream, DType type, const Bytes& in, const Bytes& out, bool gives_order,
                  bool descending) {
    return with_dtype(type, [&]<class T>() -> Result<void> {
        if constexpr (sizeof(T) >= 4 && algo::SortKey<T>) {
            if (gives_order)
                return algo::argsort(stream, LW_TRY(in.as<T>()), LW_TRY(out.as<std::uint32_t>()), {descending});
            return algo::sort(stream, LW_TRY(in.as<T>()), LW_TRY(out.as<T>()), {descending});
        } else {
            return std::unexpected(Error(ErrorKind::unsupported, "sort: the keys are real numbers of 32 or 64 bits"));
        }
    });
}

Result<void> histogram(const Stream& stream, const BufferSlice<float>& in, const BufferSlice<std::uint32_t>& counts,
                       float lower, float upper) {
    return algo::histogram_even(stream, in, counts, lower, upper);
}

Result<void> count_up(const Stream& stream, const BufferSlice<std::int64_t>& out) {
    return algo::tabulate(stream, out, [](std::uint64_t index) { return index; });
}

Result<void> multiply_doubles(const Stream& stream, const algo::Matrix<double>& a, const algo::Matrix<double>& b,
                              const algo::Matrix<double>& c) {
    const algo::MatrixLayout& own = c.layout();
    return stream.launch(std::uint64_t{own.batches} * own.rows * own.columns, kernel<multiply_element>, a.layout(),
                         b.layout(), own, a.elements(), b.elements(), c.elements());
}

}  // namespace lanewise::python
