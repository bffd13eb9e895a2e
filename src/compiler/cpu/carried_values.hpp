#pragma once

#include "compiler/cpu/uniformity.hpp"

#include <vector>

namespace lanewise::compiler::cpu {

/// A value that is needed across a meeting.
struct CarriedValue {
    /// Its definition stores to this alloca, and its uses load from it.
    llvm::AllocaInst* variable = nullptr;
    /// An array with each member's value, which values that never cross the same meeting may share.
    /// Null for a uniform value. It holds a bool as a byte.
    llvm::AllocaInst* column = nullptr;
    llvm::DenseSet<const llvm::BasicBlock*> meetings;  ///< Those that it crosses.
};

/// Recomputes, where they are used, the cheap functions of the member's number and of uniform values, and turns what
/// else is needed across a meeting into variables.
/// Guarantees: no SSA value is live at a meeting, but for those that meetings define.
std::vector<CarriedValue> carry_values(const Team& team, const Uniformity& uniformity);

}  // namespace lanewise::compiler::cpu
