#pragma once
// Runs llama.cpp's benchmark, the peer of `bench llm`.

#include <lanewise/device.hpp>

#include <cstdint>
#include <filesystem>
#include <string>

namespace lanewise::cli {

struct DecodeWork {
    std::uint32_t tokens = 128;
    std::uint32_t depth = 0;  ///< Positions already in the cache.
    std::uint32_t repetitions = 5;
    bool is_prompt = false;
};

/// Tokens a second over the repetitions.
struct Rate {
    double mean = 0;
    double deviation = 0;
};

struct PeerResult {
    Rate rate;
    std::string build;  ///< Its back ends and commit.
};

/// Runs `program` on the same kind of device: every layer on that GPU, or as many threads on the CPU.
Result<PeerResult> run_llama_bench(const std::string& program, const std::filesystem::path& model,
                                   const DeviceInfo& device, const DecodeWork& work);

}  // namespace lanewise::cli
