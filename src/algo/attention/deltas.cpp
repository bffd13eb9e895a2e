#include "algo/attention/problem.hpp"
#include "algo/network/operands.hpp"

#include <lanewise/kernel.hpp>
#include <lanewise/tile/reduce.hpp>

namespace lanewise::algo::detail {
namespace {

constexpr std::uint32_t threads = 128;
using Block = tile::Tile<float, 32, 32, tile::Stripes<threads, 4, 8>>;

template <class T>
void sum_products(Group<threads> group, Heads<const T> out, Heads<const T> dout, Slice<float> deltas) {
    const std::uint32_t rows = out.layout.rows;
    const std::uint32_t blocks = divide_up(rows, Block::rows);
    const std::uint32_t head = group.id() / blocks;
    const std::uint32_t top = group.id() % blocks * Block::rows;
    Block sums{};
    for (std::uint32_t left = 0; left < out.layout.size; left += Block::columns) {
        Block products{};
        tile::detail::read(products, out[head], top, left, [](float& own, T value) { own = value; });
        tile::detail::read(products, dout[head], top, left, [](float& own, T value) { own *= value; });
        sums = sums + products;
    }
    const tile::detail::Plane<float> column{deltas.unchecked().data() + std::uint64_t{head} * rows, rows, 1, 1, 1};
    tile::detail::write(group, column, top, 0, tile::row_sum(group, sums));
}

}  // namespace

template <class T>
Result<BufferSlice<float>> find_deltas(const Stream& stream, const HeadBuffer<T>& out, const HeadBuffer<T>& dout) {
    const HeadLayout& layout = layout_of(out);
    BufferSlice<float> deltas = LW_TRY(stream.alloc_for_overwrite<float>(std::size_t{layout.count()} * layout.rows));
    LW_TRY(stream.launch(Groups<threads>{blocks_of(out, Block::rows)}, kernel<sum_products<T>>, out, dout, deltas));
    return deltas;
}

#define LW_INSTANTIATE(T) template decltype(find_deltas<T>) find_deltas<T>;
LW_FOR_NETWORK_FLOATS(LW_INSTANTIATE)

}  // namespace lanewise::algo::detail
