#pragma once

#include "llm/checkpoint/checkpoint.hpp"
#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/weights/device_weights.hpp"
#include "llm/engine/workspace.hpp"

namespace lanewise::llm {

struct PassKind {
    std::uint32_t tokens;
    std::uint32_t outputs;  ///< The first so many tokens get logits and a successor. The others only fill the cache.
    bool long_context;
};

/// Issues the launches that take the tokens in the workspace's Progress through the model.
Result<void> issue_pass(Launcher& launcher, const ModelConfig& config, const DeviceWeights& weights,
                        const Workspace& space, PassKind kind);

}  // namespace lanewise::llm
