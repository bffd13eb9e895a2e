#pragma once
// The kernels that make each output from the inputs at its own index.

#include <lanewise/algo/load_store.hpp>
#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/detail/algo/parallel/tuning.hpp>

#include <array>
#include <cstdint>
#include <numeric>

namespace lanewise::algo::detail::parallel {

/// Adapts a function of elements to the kernels, which pass the index first.
template <class Function>
struct WithoutIndex {
    LW_DETAIL_NO_UNIQUE_ADDRESS Function function;
    auto operator()(std::uint64_t /*index*/, const auto&... elements) const { return function(elements...); }
};

template <TileShape Shape, class Function, class Out, class... In>
struct TransformTiles {
    static constexpr std::uint32_t word_length = std::gcd(Shape.length, 4 / std::gcd(sizeof(Out), 4U));
    Function function;

    void operator()(Group<Shape.threads> group, Slice<Out> out, Slice<const In>... in) const {
        only_on_gpus();
        const std::uint64_t first = std::uint64_t{group.id()} * Shape.size();
        const std::uint32_t count = count_from(first, out.size(), Shape.size());
        if (count == Shape.size()) {
            // On WebGPU, a view that takes any single word takes all its stores as words, so those must coalesce.
            const bool takes_wide = Shape.length != word_length && !target::has(target::Feature::wgsl);
            if (takes_wide && transform_runs<Shape.length>(group, first, out, in...)) return;
            if (transform_runs<word_length>(group, first, out, in...)) return;
        }
        LW_UNROLL_BY(1)
        for (std::uint32_t place = group.local_id(); place < count; place += Shape.threads) {
            const std::uint64_t index = first + place;
            out.unchecked()[index] = static_cast<Out>(function(index, in.unchecked()[index]...));
        }
    }

    /// Of a whole tile. It does nothing, and returns false, unless each slice is aligned for such runs.
    template <std::uint32_t Length>
    [[nodiscard]] bool transform_runs(Group<Shape.threads> group, std::uint64_t first, Slice<Out> out,
                                      Slice<const In>... in) const {
        Out* to = &out.unchecked()[first];
        if (!(starts_run<Length>(to) && ... && starts_run<Length>(&in.unchecked()[first]))) return false;
        const auto apply = [&](const std::array<In, Shape.items()>&... items) {
            auto results = blank<std::array<Out, Shape.items()>>();
            LW_UNROLL
            for (std::uint32_t item = 0; item < Shape.items(); ++item) {
                results[item] = static_cast<Out>(function(first + striped_place<Length>(group, item), items[item]...));
            }
            return results;
        };
        store_runs<Length>(group, to, apply(load_runs<Shape.items(), Length>(group, &in.unchecked()[first])...));
        return true;
    }
};

template <class Function, class Out, class... In>
struct TransformLoop {
    static constexpr std::uint64_t tile = cpu_tile_size<Out, In...>;
    Function function;

    void operator()(Group<1> group, Slice<Out> out, Slice<const In>... in) const {
        only_on_cpu();
        const std::uint64_t first = group.id() * tile;
        const std::uint64_t last = std::min<std::uint64_t>(first + tile, out.size());
        for (std::uint64_t index = first; index < last; ++index) {
            out.unchecked()[index] = static_cast<Out>(function(index, in.unchecked()[index]...));
        }
    }
};

/// `out[i] = function(i, in[i]...)`. Needs: equal sizes.
template <Tuning Numbers = transform_tuning, class Function, class Out, class... In>
Result<void> launch_transform(const Stream& stream, const Function& function, const BufferSlice<Out>& out,
                              const BufferSlice<In>&... in) {
    const std::uint64_t count = out.size();
    if (runs_loops(*LW_TRY(device_of(stream)))) {
        using Loop = TransformLoop<Function, Out, In...>;
        return stream.launch(Groups<1>{divide_up(count, Loop::tile)}, Loop{function}, out, in...);
    }
    constexpr TileShape shape = shape_for<Out, In...>(Numbers);
    return stream.launch(Groups<shape.threads>{divide_up(count, shape.size())},
                         TransformTiles<shape, Function, Out, In...>{function}, out, in...);
}

}  // namespace lanewise::algo::detail::parallel
