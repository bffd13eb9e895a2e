#pragma once
// NVIDIA's architectures from Turing on. Programs embed images for a few; PTX can be written for each.

#include "compiler/kernel.hpp"

namespace lanewise::compiler::ptx {

struct Architecture {
    std::string_view name;
    std::uint32_t ptx_version;  ///< The first that has it, times ten.
    /// Where LLVM does not know it: one with the same instructions.
    std::string_view stand_in;
};

/// `target` is a PTX one.
const Architecture& architecture_of(const Target& target);

/// With the features of the highest of the embedded targets that it can run.
Result<Target> target_for_architecture(std::string_view name);

}  // namespace lanewise::compiler::ptx
