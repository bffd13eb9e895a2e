#pragma once
// A matrix times a vector, fused with the norm before it and with whatever follows it.

#include <lanewise/lanewise.hpp>

#include "llm/engine/geometry.hpp"
#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/weights/device_matrix.hpp"

#include <cstdint>
#include <optional>

namespace lanewise::llm {

enum class Epilogue : std::uint32_t {
    store,  ///< `output` gets the product as plain floats.
    heads,  ///< Pairs are turned by the (cosine, sine) pairs in `table`; `output` gets queries, `state` is the cache,
            ///< of f32 or f16.
    residual,  ///< The product is added to `state`; `output` gets the sum as activations, under the gains in `table`.
    gelu,      ///< `output` gets activations.
    swiglu,    ///< Rows alternate between gate and up; `output` gets activations, half as many as rows.
    geglu,     ///< Likewise.
};

struct Projection {
    DeviceMatrix matrix;
    BufferSlice<float> input;  ///< Activations.
    /// Where set, the input is divided by its root mean square, with this added to the mean.
    std::optional<float> rms_epsilon;
    BufferSlice<float> bias;  ///< One a row, or empty.
    Epilogue epilogue = Epilogue::store;
    BufferSlice<float> output, state, table;  ///< Empty where the epilogue needs none.
    BufferSlice<Progress> progress;
    HeadLayout heads;
    std::uint32_t first_head = 0;  ///< Of the matrix, counting query heads, then key heads, then value heads.
};

/// The part of a Projection that a kernel takes by value.
struct ProjectionShape {
    std::uint32_t rows;
    float inverse_columns;
    std::uint32_t strips;     ///< In a tile.
    std::uint32_t first_row;  ///< Of the shard. Tiles are counted from there.
    /// Group `g` takes `share` units of `unit_tiles` tiles, and one more if `g < longer_shares`.
    std::uint32_t unit_tiles, share, longer_shares;
    std::optional<float> rms_epsilon;
    Epilogue epilogue;
    HeadLayout heads;
    std::uint32_t first_head;

    [[nodiscard]] std::uint32_t first_tile(std::uint32_t group) const {
        return (group * share + (group < longer_shares ? group : longer_shares)) * unit_tiles;
    }
};

Result<void> project(Launcher& launcher, const Projection& projection);

struct ProjectionPlan {
    ProjectionShape shape;
    std::uint32_t groups;
};

/// For a kernel whose groups take up to `max_tiles` tiles.
ProjectionPlan plan_projection(const Launcher& launcher, const Projection& projection, const MatrixShard& shard,
                               std::uint32_t strip_columns, std::uint32_t max_tiles);

/// Launches Hopper's own kernel, unless the matrix does not suit it.
Result<bool> try_streaming(Launcher& launcher, const Projection& projection, const MatrixShard& shard);

}  // namespace lanewise::llm
