#pragma once
// From a product's sums to its result: the scaling, the user's function, and the store.

#include <lanewise/detail/algo/gemm/plan.hpp>
#include <lanewise/detail/tile/plane.hpp>
#include <lanewise/extent.hpp>
#include <lanewise/group.hpp>
#include <lanewise/view.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise::algo::detail {

struct NoEpilogue {
    template <class Sum>
    Sum operator()(Sum sum, MatrixIndex /*at*/) const {
        return sum;
    }
};

/// What an epilogue gets for an argument of `gemm`: a constant view of memory, and any other value as it is.
template <class Argument>
struct EpilogueParameter {
    using Type = Argument;
};
template <lanewise::detail::DeviceMemory Argument>
struct EpilogueParameter<Argument> {
    using Type = lanewise::detail::Probe<Argument>::Arrangement::Readable;
};

/// `factor * value + sum`, which wraps for integers as a tensor core's sums do.
template <class Sum>
Sum scale_and_add(float factor, Sum value, Sum sum) {
    if constexpr (std::is_integral_v<Sum>) {
        const auto whole = static_cast<std::uint32_t>(static_cast<std::int32_t>(factor));
        return static_cast<Sum>(whole * static_cast<std::uint32_t>(value) + static_cast<std::uint32_t>(sum));
    } else {
        return factor * value + sum;
    }
}

/// The same sums' places, for values of another type.
template <class Sums, class Value>
struct Finished {
    using Layout = Sums::Layout;
    static constexpr std::uint32_t rows = Sums::rows;
    static constexpr std::uint32_t columns = Sums::columns;
    static constexpr std::uint32_t own_rows = Sums::own_rows;
    static constexpr std::uint32_t own_columns = Sums::own_columns;
    static std::uint32_t row_of(std::uint32_t i, std::uint32_t top) { return Sums::row_of(i, top); }
    static std::uint32_t column_of(std::uint32_t j, std::uint32_t left) { return Sums::column_of(j, left); }

    Value own[own_rows][own_columns];
};

template <class Sums, class Out, class Epilogue, class... Extras>
void finish_block(auto group, Sums& sums, const GemmWork& work, GemmBlock block, Slice<Out> c, const GemmOutput& output,
                  const Epilogue& epilogue, const Extras&... extras) {
    using Sum = Sums::value_type;
    const MatrixLayout& layout = output.layout;
    const tile::detail::Plane<Out> plane{
        c.unchecked().data() + layout.offset(block.part * work.batches + block.batch, 0, 0), layout.rows,
        layout.columns, layout.row_stride, layout.column_stride};

    if (output.alpha != 1) {
        tile::detail::repeat<Sums::own_rows, Sums::own_columns>([&](std::uint32_t i, std::uint32_t j) {
            sums.own[i][j] = scale_and_add<Sum>(output.alpha, sums.own[i][j], 0);
        });
    }
    if constexpr (std::is_convertible_v<Out, Sum>) {
        if (output.beta != 0) {
            const tile::detail::Plane<const Out> old{plane.first, plane.rows, plane.columns, plane.row_stride,
                                                     plane.column_stride};
            tile::detail::read(sums, old, block.top, block.left,
                               [&](Sum& sum, Out value) { sum = scale_and_add<Sum>(output.beta, value, sum); });
        }
    }
    if constexpr (std::is_same_v<Epilogue, NoEpilogue>) {
        tile::detail::write(group, plane, block.top, block.left, sums);
    } else {
        // Beyond an edge the epilogue gets the nearest place inside, and its value is dropped. With no branch round it,
        // all of its loads can be in flight at once.
        Finished<Sums, decltype(epilogue(Sum{}, MatrixIndex{}, extras...))> finished;
        tile::detail::repeat<Sums::own_columns, Sums::own_rows>([&](std::uint32_t j, std::uint32_t i) {
            const std::uint32_t row = Sums::row_of(i, block.top);
            const std::uint32_t column = Sums::column_of(j, block.left);
            const MatrixIndex at{block.batch, row < layout.rows ? row : layout.rows - 1,
                                 column < layout.columns ? column : layout.columns - 1};
            finished.own[i][j] = epilogue(sums.own[i][j], at, extras...);
        });
        tile::detail::write(group, plane, block.top, block.left, finished);
    }
}

/// Adds up `partial_products`, in the order of the parts.
template <class Sum, class Out, class Epilogue, class... Extras>
struct FinishElement {
    Epilogue epilogue;
    GemmOutput output;
    std::uint32_t parts;

    void operator()(Point<3> at, Slice<const Sum> partial, Slice<Out> c, Extras... extras) const {
        const MatrixLayout& layout = output.layout;
        const std::uint64_t part_size = std::uint64_t{layout.batches} * layout.rows * layout.columns;
        Sum sum = 0;
        for (std::uint32_t part = 0; part < parts; ++part) {
            sum = scale_and_add<Sum>(1, partial.unchecked()[part * part_size + at.index()], sum);
        }
        sum = scale_and_add<Sum>(output.alpha, sum, 0);
        Out& element = c.unchecked()[layout.offset(at[0], at[1], at[2])];
        if constexpr (std::is_convertible_v<Out, Sum>) {
            if (output.beta != 0) sum = scale_and_add<Sum>(output.beta, element, sum);
        }
        element = static_cast<Out>(epilogue(sum, MatrixIndex{at[0], at[1], at[2]}, extras...));
    }
};

}  // namespace lanewise::algo::detail
