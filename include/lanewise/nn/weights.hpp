#pragma once
// A graph's parameters as a safetensors file, under their names.

#include <lanewise/nn/graph.hpp>

#include <filesystem>

namespace lanewise::nn {

/// Atomically, as F32. A NaN is an error, so that it replaces no sound file. Only rank 0 writes.
[[nodiscard]] Result<void> save_weights(const Graph& graph, const std::filesystem::path& file);

/// From F32, F16 or BF16. A parameter that is missing or has another shape is an error, and then nothing changes. The
/// file's other tensors are passed over.
[[nodiscard]] Result<void> load_weights(const Graph& graph, const std::filesystem::path& file);

}  // namespace lanewise::nn
