#pragma once
// Spreads a launch over a GPU's threads.

#include "compiler/kernel.hpp"

#include <llvm/IR/Instructions.h>

namespace lanewise::compiler {

struct LaunchShape {
    std::uint32_t threads_per_group = 0;
    std::uint32_t indices_per_group = 0;  ///< 0 for a launch in groups.
};

LaunchShape choose_launch_shape(const Kernel& kernel);

struct ThreadEnd {
    llvm::ReturnInst* return_instruction;
    llvm::Value* site;  ///< The thread's fault there, or 0.
};

/// Replaces `kernel.entry` with `replacement`, an empty function of the same type, which takes over its name and runs
/// it for each of the thread's indices.
/// Guarantees: no `lanewise_global_id` or `lanewise_report` is left.
ThreadEnd move_into_launch(Kernel& kernel, llvm::Function& replacement, LaunchShape shape);

}  // namespace lanewise::compiler
