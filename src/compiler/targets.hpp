#pragma once
// The targets that kernels are built for.

#include "compiler/kernel.hpp"

#include <llvm/TargetParser/Triple.h>

namespace lanewise::compiler {

constexpr std::uint32_t feature_bit(target::Feature feature) { return 1U << static_cast<std::uint32_t>(feature); }

/// The targets in a comma-separated list, less those that `host` cannot run. "default", like an empty list, stands for
/// all but `check`. Within each kind, they come lowest first.
Result<std::vector<Target>> select_targets(llvm::StringRef names, const llvm::Triple& host);

/// "sm_80 or avx2", for a set of feature bits.
std::string describe_features(std::uint32_t features);

}  // namespace lanewise::compiler
