#pragma once

#include "formats/safetensors/safetensors.hpp"
#include "nn/graph/state.hpp"

namespace lanewise::nn::detail {

struct NamedArray {
    std::string name;
    Shape shape;
    BufferSlice<float> values;
};
using NamedArrays = std::vector<NamedArray>;

NamedArrays parameters_of(const GraphState& graph);

Result<void> save_arrays(const NamedArrays& arrays, formats::Metadata metadata, const std::filesystem::path& file);

/// The values of a tensor, which must have the shape if one is given.
Result<std::vector<float>> stored_floats(const formats::Safetensors& stored, const std::string& name,
                                         const Shape* shape);
/// It writes none unless all are there.
Result<void> load_arrays(const Stream& stream, const NamedArrays& arrays, const formats::Safetensors& stored);

}  // namespace lanewise::nn::detail
