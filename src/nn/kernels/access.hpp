#pragma once
// Elements whose type is known only at run time, as floats. One kernel then serves every mixture of types.

#include "algo/network/pack.hpp"
#include "nn/graph/shape.hpp"

#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/kernel.hpp>

#include <array>
#include <cstdint>

namespace lanewise::nn::detail {

using algo::detail::divide_up;
using Bytes = Slice<const std::byte>;

/// How many neighbours a thread takes where their count allows. Every array starts at a multiple of 256 bytes.
inline constexpr std::uint32_t wide = 8;

template <std::uint32_t Width>
using Floats = std::array<float, Width>;

template <std::uint32_t Width, class Value>
Floats<Width> floats_of(Value value) {
    Floats<Width> values;
    LW_UNROLL
    for (std::uint32_t i = 0; i < Width; ++i) values[i] = value(i);
    return values;
}

template <class Use>
auto with_type(Type type, Use use) {
    if (type == Type::f32) return use(float{});
    if (type == Type::bf16) return use(bfloat16{});
    return type == Type::u32 ? use(std::uint32_t{}) : use(std::uint8_t{});
}

/// `index` is a multiple of `Width`.
template <std::uint32_t Width>
Floats<Width> load(Bytes bytes, Type type, std::uint32_t index) {
    return with_type(type, [&]<class T>(T /*kind*/) {
        const auto pack =
            reinterpret_cast<const algo::detail::Pack<T, Width>*>(bytes.unchecked().data())[index / Width];
        return floats_of<Width>([&](std::uint32_t i) { return pack[i]; });
    });
}

template <std::uint32_t Width>
void store(Slice<std::byte> bytes, Type type, std::uint32_t index, const Floats<Width>& values) {
    with_type(type, [&]<class T>(T /*kind*/) {
        using Pack = algo::detail::Pack<T, Width>;
        reinterpret_cast<Pack*>(bytes.unchecked().data())[index / Width] =
            Pack::of([&](std::uint32_t i) { return values[i]; });
    });
}

/// Calls `launch.operator()<Width>()` with the widest that divides `size`.
template <class Launch>
Result<void> with_width(std::uint64_t size, Launch launch) {
    return size % wide == 0 ? launch.template operator()<wide>() : launch.template operator()<1>();
}

}  // namespace lanewise::nn::detail
