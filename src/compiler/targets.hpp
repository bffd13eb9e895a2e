#pragma once
// The targets that kernels are built for.

#include "compiler/kernel.hpp"

#include <llvm/TargetParser/Triple.h>

namespace lanewise::compiler {

constexpr const char* every_ptx_target = "sm_75,sm_80,sm_90,sm_90a";

constexpr std::uint32_t feature_bit(target::Feature feature) { return 1U << static_cast<std::uint32_t>(feature); }

/// Fails unless `host` lays out a launch's arguments as devices do.
Result<void> check_host(const llvm::Triple& host);

/// The targets in a comma-separated list, less those that `host` cannot run. "default", like an empty list, stands for
/// those that such a host may have a device for, but not `check`. Within each kind, they come lowest first.
Result<std::vector<Target>> select_targets(llvm::StringRef names, const llvm::Triple& host);

/// "sm_80 or avx2", for a set of feature bits.
std::string describe_features(std::uint32_t features);

}  // namespace lanewise::compiler
