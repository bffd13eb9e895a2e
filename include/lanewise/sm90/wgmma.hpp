#pragma once
// Hopper's tensor cores, which a warpgroup drives: four subgroups, from a multiple of 128 threads. All of them must
// reach each call. Needs `target::Feature::sm_90a`.

#include <lanewise/detail/ptx_writer.hpp>
#include <lanewise/sm80.hpp>
#include <lanewise/sm90/tensor_copy.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace lanewise {

namespace sm90 {

/// The dimension along which a factor's elements are neighbours. Only 16-bit factors may have `outer`.
enum class Major : std::uint8_t { inner, outer };

/// A factor in shared memory.
struct MatrixDescriptor {
    std::uint64_t bits;

    /// The offsets are PTX's "leading dimension" and "stride dimension" ones, in bytes.
    static MatrixDescriptor of(const void* shared, std::uint32_t leading_offset, std::uint32_t stride_offset,
                               Swizzle swizzle) {
        const std::uint32_t mode = swizzle == Swizzle::none        ? 0
                                   : swizzle == Swizzle::bytes_128 ? 1
                                   : swizzle == Swizzle::bytes_64  ? 2
                                                                   : 3;
        const std::uint32_t low = (shared_address(shared) >> 4 & 0x3FFF) | leading_offset >> 4 << 16;
        return {std::uint64_t{mode << 30 | stride_offset >> 4} << 32 | low};
    }

    /// The same layout, that many bytes further on.
    [[nodiscard]] MatrixDescriptor advanced(std::uint32_t bytes) const {
        return {(bits >> 32 << 32) | (static_cast<std::uint32_t>(bits) + (bytes >> 4))};
    }
};

}  // namespace sm90

namespace detail {

template <Factor T, std::uint32_t Sums, bool FromRegisters, sm90::Major A, sm90::Major B>
consteval auto wgmma_code() {
    static_assert(sizeof(T) == 2 || (A == sm90::Major::inner && B == sm90::Major::inner),
                  "only 16-bit factors can be transposed");
    static_assert(Sums % 4 == 0 && Sums <= 128, "a warpgroup's product has 8 to 256 columns, a multiple of 8");
    PtxWriter<Sums * 5 + 160> code;
    code << "wgmma.mma_async.sync.aligned.m64n" << 2 * Sums << "k" << std::uint32_t{32 / sizeof(T)}
         << ptx_factor_types<T>() << " ";
    code.operands(Sums) << ", ";
    (FromRegisters ? code.operands(4) : code.operand()) << ", ";
    code.operand() << (std::is_integral_v<T> ? ", 1" : ", 1, 1, 1");
    if (sizeof(T) == 2 && !FromRegisters) code << (A == sm90::Major::outer ? ", 1" : ", 0");
    if (sizeof(T) == 2) code << (B == sm90::Major::outer ? ", 1" : ", 0");
    return (code << ";").code();
}

}  // namespace detail

namespace sm90 {

/// Holds the thread's reads and writes of `registers` on their side of the wgmma calls around it.
template <class Value, std::size_t N>
void pin(std::array<Value, N>& registers) {
    update_with_ptx<"">(registers);
}

/// Comes between a thread's own use of the sums, or of a factor in registers, and the `wgmma` that takes them.
inline void wgmma_fence() { ptx<"wgmma.fence.sync.aligned;">(); }

/// Starts to add to 64 by `2 * N` sums the products of rows and columns of 32 bytes. They lie as `sm80::mma` has them,
/// 16 rows to a subgroup and 8 columns to each four elements.
template <Factor T, Major A = Major::inner, Major B = Major::inner, std::size_t N>
void wgmma(std::array<SumOf<T>, N>& sums, MatrixDescriptor a, MatrixDescriptor b) {
    update_with_ptx<detail::wgmma_code<T, N, false, A, B>()>(sums, a.bits, b.bits);
}

/// The same with the rows in registers, as `sm80::mma` has them.
template <Factor T, Major B = Major::inner, std::size_t N>
void wgmma(std::array<SumOf<T>, N>& sums, const std::array<std::uint32_t, 4>& a, MatrixDescriptor b) {
    update_with_ptx<detail::wgmma_code<T, N, true, Major::inner, B>()>(sums, a[0], a[1], a[2], a[3], b.bits);
}

/// Makes a batch of the products since the last call.
inline void wgmma_commit() { ptx<"wgmma.commit_group.sync.aligned;">(); }

/// Waits for all batches but the latest `Pending`. `pin` their sums before reading them.
template <std::uint32_t Pending = 0>
void wgmma_wait() {
    ptx<detail::ptx_with_number("wgmma.wait_group.sync.aligned ", Pending, ";")>();
}

/// `setmaxnreg`: a warpgroup gives registers up, or takes those that others have given up. It needs `launch_bounds`.
template <std::uint32_t Count>
    requires(Count % 8 == 0 && Count >= 24 && Count <= 256)
void lower_registers_to() {
    ptx<detail::ptx_with_number("setmaxnreg.dec.sync.aligned.u32 ", Count, ";")>();
}
template <std::uint32_t Count>
    requires(Count % 8 == 0 && Count >= 24 && Count <= 256)
void raise_registers_to() {
    ptx<detail::ptx_with_number("setmaxnreg.inc.sync.aligned.u32 ", Count, ";")>();
}

}  // namespace sm90

}  // namespace lanewise
