#pragma once

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/product.hpp"
#include "llm/engine/weights/weight_type.hpp"

#include <algorithm>

namespace lanewise::llm {

/// One group's part of a product: `Tiles` tiles times a run of vectors. Groups that share tiles are neighbours, so
/// that all but the first find the weights in a cache.
template <WeightType W, std::uint32_t Tiles>
struct ProductShare {
    std::uint32_t first, count;  ///< Of the vectors. None if their expert is in another shard.
    std::uint32_t first_row;     ///< In the shard, or in the expert.
    const W::Strip* tiles;
    const float* inputs;

    static ProductShare of(std::uint32_t group, const ProductShape& shape, Slice<const float> weights,
                           Slice<const float> activations, Slice<const Route> routes) {
        const std::uint32_t runs = divide_up(shape.count, shape.run);
        const std::uint32_t first = group % runs * shape.run;
        const std::uint32_t first_tile = group / runs * Tiles;
        const std::uint32_t expert = shape.experts != 0 ? routes.unchecked()[first].expert - shape.first_expert : 0;
        const bool is_here = shape.experts == 0 || expert < shape.experts;
        const std::uint32_t skipped = is_here ? expert * round_up(shape.rows, 2 * tile_rows) / tile_rows : 0;
        return {first, is_here ? std::min(shape.run, shape.count - first) : 0, first_tile * tile_rows,
                reinterpret_cast<const W::Strip*>(weights.unchecked().data()) + (skipped + first_tile) * shape.strips,
                activations.unchecked().data() + first / shape.outputs_per_input * shape.input.floats()};
    }

    [[nodiscard]] const float* vector(const ProductShape& shape, std::size_t index) const {
        return inputs + index * shape.input.floats();
    }
    [[nodiscard]] W::Input input(const ProductShape& shape, std::size_t index) const {
        return W::Input::at(reinterpret_cast<const Word4*>(vector(shape, index) + W::Input::first(shape.input)),
                            shape.input);
    }
};

}  // namespace lanewise::llm
