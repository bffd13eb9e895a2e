#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>

#include <cstdint>

namespace lanewise::compiler {

/// How an instruction's result varies from thread to thread.
enum class Variation : std::uint8_t { with_operands, always, never };

/// Follows what varies among threads through a function's data and control flow. With rules that name what must vary
/// it proves divergence, and with rules that name all that may vary it proves uniformity.
class Divergence {
public:
    Divergence(llvm::Function& function, llvm::function_ref<Variation(const llvm::Instruction&)> rule);

    [[nodiscard]] bool varies(const llvm::Value& value) const { return varying_.contains(&value); }

    /// A varying branch that decides whether, or how often, a thread runs `block`. Null where all run it together.
    [[nodiscard]] const llvm::Instruction* deciding_branch(const llvm::BasicBlock& block) const {
        return deciding_branches_.lookup(&block);
    }

private:
    llvm::DenseSet<const llvm::Value*> varying_;
    llvm::DenseMap<const llvm::BasicBlock*, const llvm::Instruction*> deciding_branches_;
};

/// The first group barrier that is control dependent on a value that provably depends on the thread's index, or null.
/// `condition`, unless null, receives the branch that decides it. Divergence that cannot be proved is not reported.
/// Needs: a flattened kernel, after SROA. Changes nothing.
const llvm::CallBase* find_divergent_barrier(llvm::Function& kernel, const llvm::Instruction** condition);
/// The same for a grid barrier and the group's number. Needs: no divergent group barrier.
const llvm::CallBase* find_divergent_grid_barrier(llvm::Function& kernel, const llvm::Instruction** condition);

}  // namespace lanewise::compiler
