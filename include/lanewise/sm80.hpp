#pragma once
// Ampere's instructions, one by one. They are unchecked; guard them with `target::has(target::Feature::sm_80)`.

#include <lanewise/detail/ptx_writer.hpp>
#include <lanewise/numeric.hpp>
#include <lanewise/ptx.hpp>

#include <array>
#include <concepts>
#include <cstdint>

namespace lanewise {

/// A `float` of which a tensor core multiplies the upper 19 bits alone.
struct tf32 {
    float value;
    constexpr operator float() const { return value; }
};

/// What tensor cores multiply,
template <class T>
concept Factor =
    std::same_as<T, half> || std::same_as<T, bfloat16> || std::same_as<T, tf32> || std::same_as<T, std::int8_t>;

/// and the type in which products of `T` are added up.
template <class T>
using SumOf = std::conditional_t<std::is_integral_v<T>, std::int32_t, float>;

namespace detail {

template <Factor T>
consteval const char* ptx_factor_types() {
    if (std::same_as<T, half>) return ".f32.f16.f16";
    if (std::same_as<T, bfloat16>) return ".f32.bf16.bf16";
    return std::same_as<T, tf32> ? ".f32.tf32.tf32" : ".s32.s8.s8";
}

template <Factor T>
consteval auto mma_code() {
    PtxWriter code;
    code << "mma.sync.aligned.m16n8k" << std::uint32_t{32 / sizeof(T)} << ".row.col" << ptx_factor_types<T>()
         << (std::is_integral_v<T> ? ".s32" : ".f32") << " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};";
    return code.code();
}

}  // namespace detail

namespace sm80 {

/// Starts a copy of 16 bytes from a buffer to shared memory, or with `is_present` false, of 16 zeros. Both addresses
/// are multiples of 16. With `Cached`, the bytes also stay in the multiprocessor's own cache.
template <bool Cached = false>
void copy_async(void* shared, const void* global, bool is_present = true) {
    const std::uint32_t bytes = is_present ? 16 : 0;
    if constexpr (Cached) {
        ptx<"cp.async.ca.shared.global [%0], [%1], 16, %2;">(shared_address(shared), global, bytes);
    } else {
        ptx<"cp.async.cg.shared.global [%0], [%1], 16, %2;">(shared_address(shared), global, bytes);
    }
}

/// Makes a batch of the thread's copies since the last call.
inline void commit_copies() { ptx<"cp.async.commit_group;">(); }

/// Waits for all of the thread's batches but the latest `Pending`.
template <std::uint32_t Pending = 0>
void wait_for_copies() {
    ptx<detail::ptx_with_number("cp.async.wait_group ", Pending, ";")>();
}

/// `ldmatrix`: a subgroup loads four matrices of 8 rows of 16 bytes. Lane `8 * i + r` names row `r` of matrix `i`,
/// and lane `4 * r + c` gets word `c` of each matrix's row `r`. `Transposed` first transposes their 16-bit elements.
template <bool Transposed = false>
std::array<std::uint32_t, 4> load_matrices(const void* shared_row) {
    using Words = std::array<std::uint32_t, 4>;
    const std::uint32_t row = shared_address(shared_row);
    if constexpr (Transposed) {
        return ptx<"ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];", Words>(row);
    } else {
        return ptx<"ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];", Words>(row);
    }
}

/// `mma.m16n8k*`: a subgroup adds to 16 by 8 sums the products of 16 rows and 8 columns, each of 32 bytes.
template <Factor T>
void mma(std::array<SumOf<T>, 4>& sums, std::array<std::uint32_t, 4> a, std::array<std::uint32_t, 2> b) {
    update_with_ptx<detail::mma_code<T>()>(sums, a[0], a[1], a[2], a[3], b[0], b[1]);
}

/// Two floats, rounded to the nearest `T`, in one word.
template <class T>
    requires(std::same_as<T, half> || std::same_as<T, bfloat16>)
std::uint32_t pack(float low, float high) {
    if constexpr (std::same_as<T, half>) {
        return pure_ptx<"cvt.rn.f16x2.f32 %0, %1, %2;", std::uint32_t>(high, low);
    } else {
        return pure_ptx<"cvt.rn.bf16x2.f32 %0, %1, %2;", std::uint32_t>(high, low);
    }
}

}  // namespace sm80

}  // namespace lanewise
