#pragma once
// A recording as a CUDA graph.

#include "runtime/backend.hpp"
#include "runtime/cuda/context.hpp"

#include <memory>
#include <span>

namespace lanewise::cuda {

/// Captures the commands on a stream of their own, so that no user's stream is ever in capture, and uploads the graph.
Result<std::shared_ptr<detail::Sequence>> build_graph(Context& context, std::span<const detail::Command> commands);

Result<void> issue(const Context& context, StreamHandle stream, const detail::Sequence& graph);

}  // namespace lanewise::cuda
