#pragma once
// Matrix multiply-accumulate on tiles.

#include <lanewise/detail/tile/products.hpp>
#include <lanewise/group.hpp>
#include <lanewise/sm80.hpp>
#include <lanewise/target.hpp>
#include <lanewise/tile/shared.hpp>
#include <lanewise/tile/tile.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise::tile {

template <class Block>
struct Transposed {
    using value_type = Block::value_type;
    const Block& block;
};

/// For `mma`: the tile with its rows and columns swapped. Nothing is copied.
template <class T, std::uint32_t Rows, std::uint32_t Columns>
[[nodiscard]] Transposed<Shared<T, Rows, Columns>> transposed(const Shared<T, Rows, Columns>& block) {
    return {block};
}

namespace detail {

/// `Plain` is the order of a Shared tile that is not transposed, and `Element` what a tile in registers is rounded to.
template <Major Plain, class Element, class Operand>
auto factor_of(const Operand& operand) {
    if constexpr (is_tile<Operand>) {
        return RegisterFactor<Element, Operand>{operand};
    } else if constexpr (requires { operand.block; }) {
        constexpr Major other = Plain == Major::inner ? Major::outer : Major::inner;
        return SharedFactor<std::remove_cvref_t<decltype(operand.block)>, other>{operand.block};
    } else {
        return SharedFactor<Operand, Plain>{operand};
    }
}

}  // namespace detail

/// `sums += a · b`. Each factor is a Shared tile, or one that is `transposed`. `a` may also be a tile with the layout
/// of `sums`, which is first rounded to `b`'s type. Every thread of the group must reach it.
template <class Sum, std::uint32_t Rows, std::uint32_t Columns, std::uint32_t Threads, class A, class B>
void mma(Holds<Fragments<Threads>> auto group, Tile<Sum, Rows, Columns, Fragments<Threads>>& sums, const A& a,
         const B& b) {
    using T = B::value_type;
    static_assert(!detail::is_tile<B>, "the right factor must be in shared memory");
    const auto left = detail::factor_of<detail::Major::inner, T>(a);
    const auto right = detail::factor_of<detail::Major::outer, T>(b);
    using Left = decltype(left);
    using Right = decltype(right);
    if constexpr (detail::is_tile<A>) {
        static_assert(std::is_same_v<typename A::Layout, Fragments<Threads>>, "a must have the layout of the sums");
    }
    static_assert(std::is_same_v<typename Left::T, T>, "the factors have different types");
    static_assert(std::is_same_v<Sum, SumOf<T>>, "integers are summed in std::int32_t, and the rest in float");
    static_assert(Left::outer == Rows && Rows > 1, "a must have as many rows as the sums");
    static_assert(Right::outer == Columns, "b must have as many columns as the sums");
    static_assert(Left::inner == Right::inner, "a's columns must be as many as b's rows");

    if constexpr (Left::suits_tensor_cores && Right::suits_tensor_cores && Columns % 16 == 0) {
        if constexpr (Threads % 128 == 0 && Columns <= 256) {
            if (target::has(target::Feature::sm_90a)) return detail::multiply_by_wgmma(sums, left, right);
        }
        if (target::has(target::Feature::sm_80)) return detail::multiply_by_mma(sums, left, right);
    }
    detail::multiply_plainly(group.subgroup(), sums, left, right);
}

}  // namespace lanewise::tile
