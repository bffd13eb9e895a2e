#pragma once
// Runs llama.cpp's benchmark, the peer of `bench llm`.

#include "cli/bench/llm_work.hpp"

#include <filesystem>
#include <string>

namespace lanewise::cli {

struct PeerResult {
    Rate rate;
    std::string build;  ///< Its back ends and commit.
};

/// Runs `program` on the same kind of device: every layer on that GPU, or as many threads on the CPU. For several
/// texts it runs the `llama-batched-bench` beside it.
Result<PeerResult> run_llama_bench(const std::string& program, const std::filesystem::path& model,
                                   const DeviceInfo& device, const LlmWork& work);

}  // namespace lanewise::cli
