#pragma once
// Images from which Hopper's tensor copy engine loads one tap of many patches at once.

#include "algo/convolution/patches.hpp"

#include <lanewise/detail/tensor_descriptor.hpp>
#include <lanewise/shaped_buffer.hpp>
#include <lanewise/sm90/barrier.hpp>

#include <cstdint>

namespace lanewise::algo::detail {

template <class T>
struct PixelSource {
    /// A panel of channels, `down` and `across` from the corner of `first` and of each patch after it.
    void load(void* shared, Patch first, std::uint32_t channel, std::uint32_t down, std::uint32_t across,
              sm90::Barrier& landed) const {
        ptx<"cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes "
            "[%0], [%1, {%2,%3,%4,%5}], [%6], {%7,%8};">(
            shared_address(shared), descriptor, channel, first.left, first.top, first.image, shared_address(&landed),
            static_cast<std::uint16_t>(across), static_cast<std::uint16_t>(down));
    }

    const lanewise::detail::TensorDescriptor* descriptor = nullptr;
};

template <class T>
struct WalkedPixels {
    using Element = T;
    using Readable = PixelSource<T>;
    using Writable = lanewise::detail::NoView<lanewise::detail::Access::write>;
    using Own = lanewise::detail::NoView<lanewise::detail::Access::disjoint>;

    lanewise::detail::TensorDescriptor descriptor;

    [[nodiscard]] PixelSource<T> whole(T* /*first*/, std::size_t /*count*/) const { return {&descriptor}; }
};

/// How far beyond the last input the last patch may start.
inline std::int32_t end_of(const PatchAxis& axis) {
    return static_cast<std::int32_t>(axis.start_of(axis.outputs - 1) + 1 - axis.inputs);
}

inline bool engine_can_walk(const PatchAxis& axis) {
    const auto is_corner = [](std::int32_t place) { return place >= -128 && place <= 127; };
    return axis.spacing == 1 && axis.stride <= 8 && axis.span() <= 255 && is_corner(-axis.padding) &&
           is_corner(end_of(axis));
}

/// A kernel takes it as a PixelSource, whose loads are of `pixels` patches. Needs: `engine_can_walk`, both ways.
template <class T>
Result<lanewise::detail::ArrangedBuffer<T, WalkedPixels<T>>> pixel_source(const BufferSlice<T>& x,
                                                                          const Patches& patches,
                                                                          std::uint32_t pixels) {
    const PatchAxis& down = patches.down;
    const PatchAxis& across = patches.across;
    const lanewise::detail::PixelWalk walk{sizeof(T),
                                           {patches.images, down.inputs, across.inputs, patches.channels},
                                           {-down.padding, -across.padding},
                                           {end_of(down), end_of(across)},
                                           {down.stride, across.stride},
                                           pixels};
    return lanewise::detail::ArrangedBuffer<T, WalkedPixels<T>>(x, {LW_TRY(describe_pixel_walk(region_of(x), walk))});
}

}  // namespace lanewise::algo::detail
