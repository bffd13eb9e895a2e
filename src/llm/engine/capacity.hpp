#pragma once
// Decides how much an engine makes room for, and refuses what cannot fit.

#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/weights/device_weights.hpp"
#include "llm/engine/workspace.hpp"

#include <cstddef>
#include <optional>

namespace lanewise::llm {

struct EngineOptions {
    /// Positions in one text, up to the model's own limit. 0 is as many as fit, up to `usual_context`.
    std::uint32_t context = 0;
    std::uint32_t texts = 1;  ///< That may be under way at once.
    /// Positions that the cache holds over all texts. 0 is a context for each, within a usual bound and the memory.
    std::uint32_t cache_positions = 0;
    std::optional<CacheFormat> cache_format;  ///< The default suits the device and the weights.
    std::uint32_t batch = 0;                  ///< Tokens in one pass, at most. 0 suits the device.
    bool scores_every_token = false;          ///< Otherwise only one token of each text gets logits.
    /// The CPU's memory is taken as it is first written, unless this has all of the cache written at once.
    bool commits_cache = false;
    /// The default suits the device. Tests run CUDA's schedule on the CPU.
    std::optional<Schedule> schedule;
    /// Matrices are sharded to this size, or to the device's own limit if that is lower.
    std::size_t max_shard_bytes = SIZE_MAX;
    /// On CUDA a larger embedding stays in the host's memory, since a token reads only one row of it.
    std::size_t max_embedding_bytes = std::size_t{96} << 20;
};

inline constexpr std::uint32_t usual_context = 8192;
inline constexpr std::uint32_t max_texts = 256;

struct Plan {
    Capacity capacity;
    HeadLayout heads;
};

Result<Plan> plan_capacity(const Device& device, Schedule schedule, const Checkpoint& checkpoint,
                           const DeviceWeights& weights, std::size_t weight_bytes, const EngineOptions& options);

}  // namespace lanewise::llm
