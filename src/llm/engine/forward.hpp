#pragma once

#include "llm/checkpoint/checkpoint.hpp"
#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/weights/device_weights.hpp"
#include "llm/engine/workspace.hpp"

namespace lanewise::llm {

struct PassKind {
    bool samples;  ///< Otherwise the next token is known, and the pass only fills the cache.
    bool long_context;
};

/// Issues the launches that take the token at the current position through the model, and move on to the next.
Result<void> issue_pass(Launcher& launcher, const ModelConfig& config, const DeviceWeights& weights,
                        const Workspace& space, PassKind kind);

}  // namespace lanewise::llm
