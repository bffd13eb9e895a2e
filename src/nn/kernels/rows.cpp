#include "nn/kernels/rows.hpp"

#include "nn/kernels/access.hpp"

#include <lanewise/algo/sort.hpp>
#include <lanewise/algo/transpose.hpp>

#include <algorithm>

namespace lanewise::nn::detail {
namespace {

using Indices = Slice<const std::uint32_t>;

template <class Word>
void take_word(Point<2> at, std::uint32_t count, std::uint32_t words, Slice<const Word> table, Indices indices,
               Slice<Word> rows) {
    const std::uint32_t index = indices[at[0]];
    lanewise::detail::lanewise_require(index < count, "an index of embedding is not below the number of rows");
    Word word{};
    if (index < count) word = table.unchecked()[index * words + at[1]];
    rows.unchecked()[at.index()] = word;
}

/// `order` sorts `indices`.
template <std::uint32_t Width>
void put_row(Point<2> at, std::uint32_t size, Type type, Bytes rows, Indices indices, Indices order,
             Slice<std::byte> table) {
    const auto index_of = [&](std::uint32_t row) { return indices.unchecked()[row]; };
    const std::uint32_t* const end = order.unchecked().data() + order.size();
    Floats<Width> sums{};
    for (const std::uint32_t* row = std::ranges::lower_bound(order.unchecked().data(), end, at[0], {}, index_of);
         row != end && index_of(*row) == at[0]; ++row) {
        const Floats<Width> values = load<Width>(rows, type, *row * size + at[1] * Width);
        sums = floats_of<Width>([&](std::uint32_t i) { return sums[i] + values[i]; });
    }
    store<Width>(table, Type::f32, at.index() * Width, sums);
}

template <class T>
void take_window(Point<2> at, Slice<const T> sequence, Indices starts, Slice<std::uint32_t> windows) {
    windows[at.index()] = sequence[std::uint64_t{starts[at[0]]} + at[1]];
}

void pad_element(Point<2> at, std::uint32_t before, std::uint32_t length, Type type, Bytes x, Slice<std::byte> result) {
    const std::uint32_t place = at[1] - before;
    store<1>(result, type, at.index(), place < length ? load<1>(x, type, at[0] * length + place) : Floats<1>{});
}

struct Rotation {
    std::uint32_t heads;
    std::uint32_t positions;
    std::uint32_t half;
    float direction;
    Type type;
};

/// `at` is a head of a token, and a pair.
template <std::uint32_t Width>
void turn_pairs(Point<2> at, Rotation rotation, Bytes x, Bytes turns, Slice<std::byte> result) {
    const std::uint32_t first = at[0] * 2 * rotation.half + at[1] * Width;
    const std::uint32_t turn = at[0] / rotation.heads % rotation.positions * 2 * rotation.half + at[1] * Width;
    const Floats<Width> low = load<Width>(x, rotation.type, first);
    const Floats<Width> high = load<Width>(x, rotation.type, first + rotation.half);
    const Floats<Width> cosine = load<Width>(turns, Type::f32, turn);
    const Floats<Width> sine = load<Width>(turns, Type::f32, turn + rotation.half);
    const auto turned = [&](const Floats<Width>& own, const Floats<Width>& other, float sign) {
        return floats_of<Width>([&](std::uint32_t i) { return own[i] * cosine[i] + sign * other[i] * sine[i]; });
    };
    store<Width>(result, rotation.type, first, turned(low, high, -rotation.direction));
    store<Width>(result, rotation.type, first + rotation.half, turned(high, low, rotation.direction));
}

}  // namespace

Result<void> run_take(const Stream& stream, const Array& table, const Array& indices, const Array& rows) {
    const auto count = static_cast<std::uint32_t>(table.shape[0]);
    const std::size_t row_bytes = table.bytes.size() / count;
    const auto launch = [&]<class Word>(Word /*kind*/) -> Result<void> {
        const auto words = static_cast<std::uint32_t>(row_bytes / sizeof(Word));
        return stream.launch(Extent{count_of(indices.shape), words}, kernel<take_word<Word>>, count, words,
                             LW_TRY(table.bytes.as<Word>()), LW_TRY(indices.as<std::uint32_t>()),
                             LW_TRY(rows.bytes.as<Word>()));
    };
    if (row_bytes % 16 == 0) return launch(algo::detail::WordOf<16>{});
    return row_bytes % 4 == 0 ? launch(std::uint32_t{}) : launch(std::uint8_t{});
}

Result<void> run_put(const Stream& stream, const Array& rows, const Array& indices, const Array& table) {
    const BufferSlice<std::uint32_t> keys = LW_TRY(indices.as<std::uint32_t>());
    const BufferSlice<std::uint32_t> order = LW_TRY(stream.alloc_for_overwrite<std::uint32_t>(keys.size()));
    LW_TRY(algo::argsort(stream, keys, order));
    const auto size = static_cast<std::uint32_t>(count_of(table.shape) / table.shape[0]);
    return with_width(size, [&]<std::uint32_t Width>() {
        return stream.launch(Extent{table.shape[0], size / Width}, kernel<put_row<Width>>, size, rows.type, rows.bytes,
                             keys, order, table.bytes);
    });
}

Result<void> run_windows(const Stream& stream, const Array& sequence, const Array& starts, const Array& windows) {
    const auto launch = [&]<class T>(T /*kind*/) -> Result<void> {
        return stream.launch(Extent{count_of(starts.shape), windows.shape.back()}, kernel<take_window<T>>,
                             LW_TRY(sequence.as<T>()), LW_TRY(starts.as<std::uint32_t>()),
                             LW_TRY(windows.as<std::uint32_t>()));
    };
    return sequence.type == Type::u8 ? launch(std::uint8_t{}) : launch(std::uint32_t{});
}

Result<void> run_pad(const Stream& stream, const Array& x, std::size_t axis, std::int64_t first, const Array& result) {
    const std::uint32_t inner = count_of({x.shape.begin() + axis + 1, x.shape.end()});
    const auto length = static_cast<std::uint32_t>(x.shape[axis] * inner);
    return stream.launch(Extent{count_of(x.shape) / length, result.shape[axis] * inner}, kernel<pad_element>,
                         static_cast<std::uint32_t>(first * inner), length, x.type, x.bytes, result.bytes);
}

Result<void> run_rope(const Stream& stream, const Array& x, const Array& turns, float direction, const Array& result) {
    const auto size = [&](std::size_t axis) { return static_cast<std::uint32_t>(x.shape[axis]); };
    const Rotation rotation{size(2), size(1), size(3) / 2, direction, x.type};
    return with_width(rotation.half, [&]<std::uint32_t Width>() {
        return stream.launch(Extent{count_of(x.shape) / size(3), rotation.half / Width}, kernel<turn_pairs<Width>>,
                             rotation, x.bytes, turns.bytes, result.bytes);
    });
}

}  // namespace lanewise::nn::detail
