#pragma once

#include "llm/checkpoint/checkpoint.hpp"
#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/weights/device_weights.hpp"
#include "llm/engine/workspace.hpp"

#include <algorithm>

namespace lanewise::llm {

/// The first tokens of a pass.
struct TokenSet {
    std::uint32_t count = 0;
    std::uint32_t runs = 0;  ///< How many of the workspace's cover them. 0 where tensor cores are not used.
};

struct PassKind {
    TokenSet all;
    TokenSet outputs;         ///< These get logits and a successor. The others only fill the cache.
    std::uint32_t positions;  ///< About how many the longest text has. A matter of speed alone.

    /// How many of them a token sees in a layer with this window.
    [[nodiscard]] std::uint32_t seen(std::uint32_t window) const {
        return window != 0 ? std::min(window, positions) : positions;
    }
};

/// Issues the launches that take the tokens in the workspace's Progress through the model.
Result<void> issue_pass(Launcher& launcher, const ModelConfig& config, const DeviceWeights& weights,
                        const Workspace& space, const PassKind& kind);

}  // namespace lanewise::llm
