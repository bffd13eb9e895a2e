#pragma once
// The tensor copy engine, which moves a box of an array to or from shared memory while the threads carry on.
// Needs `target::Feature::sm_90`.

#include <lanewise/detail/ptx_writer.hpp>
#include <lanewise/detail/tensor_descriptor.hpp>
#include <lanewise/shaped_buffer.hpp>
#include <lanewise/sm90/barrier.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lanewise {

namespace detail {

enum class TensorCopy : std::uint8_t { load, multicast, store };

template <TensorCopy Kind, std::uint32_t Rank>
consteval auto tensor_copy_code() {
    PtxWriter code;
    code << "cp.async.bulk.tensor." << Rank << "d.";
    const auto box = [&] { ((code << "[").operand() << ", ").operands(Rank) << "]"; };
    if (Kind == TensorCopy::store) {
        code << "global.shared::cta.bulk_group ";
        box();
        (code << ", [").operand() << "];";
        return code.code();
    }
    code << "shared::cluster.global.mbarrier::complete_tx::bytes"
         << (Kind == TensorCopy::multicast ? ".multicast::cluster [" : " [");
    code.operand() << "], ";
    box();
    (code << ", [").operand() << "]";
    if (Kind == TensorCopy::multicast) (code << ", ").operand();
    return (code << ";").code();
}

}  // namespace detail

namespace sm90 {

/// With a swizzle, the 16-byte chunks of each row of a box change places, so that a column lies in all banks: within
/// each 1,024 bytes, the chunk at `offset` goes to `offset ^ (offset >> 3 & (bytes - 16))`.
enum class Swizzle : std::uint8_t { none = 0, bytes_32 = 32, bytes_64 = 64, bytes_128 = 128 };

/// A kernel's view of a TensorMap. One thread starts each copy. In shared memory a box has no gaps, and starts at a
/// multiple of 128 bytes, or of 1,024 with a swizzle.
template <class T, std::size_t Rank>
class Tensor {
public:
    using Origin = std::array<std::int32_t, Rank>;

    Tensor() = default;
    template <class Writable>
        requires(std::is_const_v<T> && std::same_as<Writable, std::remove_const_t<T>>)
    Tensor(Tensor<Writable, Rank> other) : descriptor_(other.descriptor_) {}

    /// Starts to copy the box at `origin`, with zeros for what lies outside the array. All its bytes count at `landed`.
    void load(void* shared, Origin origin, Barrier& landed) const {
        with_fastest_first(origin, [&](auto... at) {
            ptx<code<detail::TensorCopy::load>>(shared_address(shared), descriptor_, at..., shared_address(&landed));
        });
    }
    /// The same, to that place and that barrier in each group of the cluster whose bit is set in `ranks`.
    void multicast(void* shared, Origin origin, Barrier& landed, std::uint16_t ranks) const {
        with_fastest_first(origin, [&](auto... at) {
            ptx<code<detail::TensorCopy::multicast>>(shared_address(shared), descriptor_, at...,
                                                     shared_address(&landed), ranks);
        });
    }
    /// Starts to copy a box to `origin`, less what falls outside the array. See `fence_for_async` and
    /// `wait_for_stores`.
    void store(const void* shared, Origin origin) const
        requires(!std::is_const_v<T>)
    {
        with_fastest_first(origin, [&](auto... at) {
            ptx<code<detail::TensorCopy::store>>(descriptor_, at..., shared_address(shared));
        });
    }

private:
    template <class, std::size_t>
    friend class Tensor;
    friend detail::Maker;
    explicit Tensor(const detail::TensorDescriptor* descriptor) : descriptor_(descriptor) {}

    template <detail::TensorCopy Kind>
    static constexpr auto code = detail::tensor_copy_code<Kind, Rank>();

    template <class Copy>
    static void with_fastest_first(Origin origin, Copy copy) {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            copy(origin[Rank - 1 - I]...);
        }(std::make_index_sequence<Rank>{});
    }

    const detail::TensorDescriptor* descriptor_ = nullptr;  ///< In the launch's arguments, where the engine reads it.
};

/// Makes a batch of the thread's tensor stores since the last call.
inline void commit_stores() { ptx<"cp.async.bulk.commit_group;">(); }

/// Waits until all of the thread's batches but the latest `Pending` have been written.
template <std::uint32_t Pending = 0>
void wait_for_stores() {
    ptx<detail::ptx_with_number("cp.async.bulk.wait_group ", Pending, ";")>();
}

}  // namespace sm90

namespace detail {

template <class T, std::size_t Rank>
struct Described {
    using Element = T;
    using Readable = sm90::Tensor<const T, Rank>;
    using Writable = sm90::Tensor<T, Rank>;
    using Own = NoView<Access::disjoint>;

    TensorDescriptor descriptor;

    [[nodiscard]] Writable whole(T* /*first*/, std::size_t /*count*/) const {
        return Maker::make<Writable>(&descriptor);
    }
};

}  // namespace detail

namespace sm90 {

/// A buffer as the engine knows it. A kernel takes it as a `Tensor<const T, Rank>` or a `Tensor<T, Rank>`.
template <class T, std::size_t Rank>
using TensorMap = detail::ArrangedBuffer<T, detail::Described<T, Rank>>;

/// `box` is what one copy moves: up to 256 along each side. The array's start, its strides and a row of the box are
/// multiples of 16 bytes, and with a swizzle that row is no longer than the swizzle.
template <class T, std::size_t Rank>
    requires(Rank <= detail::max_tensor_rank && std::has_single_bit(sizeof(T)) && sizeof(T) <= 8)
[[nodiscard]] Result<TensorMap<T, Rank>> tensor_map(const ShapedBuffer<T, Rank>& array, Extent<Rank> box,
                                                    Swizzle swizzle = Swizzle::none) {
    detail::TensorGeometry geometry{
        .element_bytes = sizeof(T), .rank = Rank, .swizzle_bytes = static_cast<std::uint32_t>(swizzle)};
    const detail::Strided<Rank> layout = array.arrangement().layout();
    for (std::size_t dimension = 0; dimension < Rank; ++dimension) {
        geometry.extents[dimension] = layout.extents[dimension];
        geometry.strides[dimension] = layout.strides[dimension];
        geometry.box[dimension] = box[dimension] < UINT32_MAX ? static_cast<std::uint32_t>(box[dimension]) : UINT32_MAX;
    }
    return TensorMap<T, Rank>(array.elements(), {LW_TRY(detail::describe_tensor(region_of(array), geometry))});
}

}  // namespace sm90

}  // namespace lanewise
