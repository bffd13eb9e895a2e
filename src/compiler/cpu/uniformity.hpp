#pragma once

#include "compiler/cpu/team.hpp"

namespace lanewise::compiler::cpu {

/// What is proved to be the same for all of a team's members. Whatever is added later is not, unless it is listed.
struct Uniformity {
    /// Instructions that all members run together, with the same result.
    llvm::DenseSet<const llvm::Value*> values;
    /// Blocks that all members run, equally often.
    llvm::DenseSet<const llvm::BasicBlock*> blocks;

    [[nodiscard]] bool holds_for(const llvm::Value& value) const { return values.contains(&value); }
    [[nodiscard]] bool is_run_by_all(const llvm::BasicBlock& block) const { return blocks.contains(&block); }
};

Uniformity find_uniformity(const Team& team);

}  // namespace lanewise::compiler::cpu
