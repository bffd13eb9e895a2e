#pragma once
// A team is a set of threads that one processor thread runs in turn: the lanes of a subgroup, the subgroups of a
// group, or the threads of a group that uses no subgroup operation.

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>

#include <cstdint>

namespace lanewise::compiler::cpu {

struct Team {
    /// What one member runs. Its entry block holds the allocas, and the values that all members have in common.
    llvm::Function* function = nullptr;
    std::uint32_t size = 0;
    /// Stands, in the entry block, for the member's number. Nothing else in that block depends on it.
    llvm::Instruction* member = nullptr;
    /// Blocks that run once for the whole team, when every member has arrived, each with the fault site to report
    /// if only some do (or 0). A meeting has no phi, and at most one predecessor.
    llvm::MapVector<llvm::BasicBlock*, std::uint32_t> meetings;
    /// Allocas that the members share. Each member has its own copy of the others.
    llvm::DenseSet<const llvm::Value*> common_memory;
    /// Whether the members are single threads, whose loops are worth vectorising.
    bool is_innermost = true;

    [[nodiscard]] bool meets_at(const llvm::BasicBlock* block) const {
        return meetings.contains(const_cast<llvm::BasicBlock*>(block));
    }
};

/// Moves the instructions from `first` to `last`, in one block, to a meeting of their own.
void meet_at(Team& team, llvm::Instruction& first, llvm::Instruction& last, std::uint32_t site);

/// Makes the function run the whole team: the code between meetings goes into loops over the members.
/// Members that arrive at different meetings reach `lanewise_report` and then `unreachable`.
/// Needs: one `ret`. Guarantees: `team.member` is gone.
void run_members_in_turn(Team team);

}  // namespace lanewise::compiler::cpu
