#pragma once
// Arithmetic on 64 bytes: one instruction with AVX-512, two with AVX2, and plain C++ elsewhere.

#include <lanewise/target.hpp>

#include <cstdint>

namespace lanewise::llm::cpu {

template <class T, std::uint32_t Bytes = 64>
using Packed = T __attribute__((ext_vector_type(Bytes / sizeof(T))));
using Words = Packed<std::uint32_t>;

enum class ByteOperation : std::uint8_t {
    multiply_bytes,   ///< Unsigned by signed, with neighbours added into 16 bits. Needs: no sum overflows.
    multiply_shorts,  ///< Signed by signed, with neighbours added into 32 bits.
    look_up,          ///< Each byte of the second, below 16, picks from its own 16 bytes of the first.
};

#ifdef __x86_64__
template <ByteOperation Operation>
[[gnu::target("avx512bw,evex512")]] void apply_with_avx512(const Words& a, const Words& b, Words& to) {
    using Bytes = char __attribute__((vector_size(64)));
    using Shorts = short __attribute__((vector_size(64)));
    if constexpr (Operation == ByteOperation::multiply_bytes)
        to = Words(__builtin_ia32_pmaddubsw512(Bytes(a), Bytes(b)));
    if constexpr (Operation == ByteOperation::multiply_shorts)
        to = Words(__builtin_ia32_pmaddwd512(Shorts(a), Shorts(b)));
    if constexpr (Operation == ByteOperation::look_up) to = Words(__builtin_ia32_pshufb512(Bytes(a), Bytes(b)));
}

template <ByteOperation Operation>
[[gnu::target("avx2")]] void apply_with_avx2(const Words& a, const Words& b, Words& to) {
    using Half = Packed<std::uint32_t, 32>;
    using Bytes = char __attribute__((vector_size(32)));
    using Shorts = short __attribute__((vector_size(32)));
    Half halves[2];
    LW_UNROLL
    for (std::uint32_t i = 0; i < 2; ++i) {
        const Half x = i == 0 ? a.lo : a.hi;
        const Half y = i == 0 ? b.lo : b.hi;
        if constexpr (Operation == ByteOperation::multiply_bytes)
            halves[i] = Half(__builtin_ia32_pmaddubsw256(Bytes(x), Bytes(y)));
        if constexpr (Operation == ByteOperation::multiply_shorts)
            halves[i] = Half(__builtin_ia32_pmaddwd256(Shorts(x), Shorts(y)));
        if constexpr (Operation == ByteOperation::look_up)
            halves[i] = Half(__builtin_ia32_pshufb256(Bytes(x), Bytes(y)));
    }
    to = __builtin_shufflevector(halves[0], halves[1], 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}
#endif

template <ByteOperation Operation>
void apply(const Words& a, const Words& b, Words& to) {
#ifdef __x86_64__
    if (target::has(target::Feature::avx512)) return apply_with_avx512<Operation>(a, b, to);
    if (target::has(target::Feature::avx2)) return apply_with_avx2<Operation>(a, b, to);
#endif
    using Shorts = Packed<std::int16_t>;
    using Integers = Packed<std::int32_t>;
    if constexpr (Operation == ByteOperation::multiply_bytes) {
        to = Words((Shorts(a) & 255) * (Shorts(Words(b << 8)) >> 8) + (Shorts(a) >> 8 & 255) * (Shorts(b) >> 8));
    } else if constexpr (Operation == ByteOperation::multiply_shorts) {
        to = Words((Integers(a << 16) >> 16) * (Integers(b << 16) >> 16) + (Integers(a) >> 16) * (Integers(b) >> 16));
    } else {
        Packed<std::uint8_t> picked;
        const auto* table = reinterpret_cast<const std::uint8_t*>(&a);
        const auto* choices = reinterpret_cast<const std::uint8_t*>(&b);
        LW_UNROLL_BY(1)
        for (std::uint32_t i = 0; i < 64; ++i)
            reinterpret_cast<std::uint8_t*>(&picked)[i] = table[i / 16 * 16 + choices[i]];
        to = Words(picked);
    }
}

}  // namespace lanewise::llm::cpu
