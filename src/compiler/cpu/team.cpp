#include "compiler/cpu/team.hpp"

#include "compiler/cpu/carried_values.hpp"
#include "compiler/cpu/meetings.hpp"
#include "compiler/cpu/member_loops.hpp"
#include "compiler/cpu/parallel_accesses.hpp"
#include "compiler/cpu/private_memory.hpp"
#include "compiler/cpu/uniformity.hpp"

namespace lanewise::compiler::cpu {

namespace {

llvm::MDNode* mark_accesses(const Team& team) {
    const auto is_reused = [&](const llvm::Value* object) {
        return llvm::isa<llvm::AllocaInst>(object) && !team.common_memory.contains(object);
    };
    return mark_parallel_accesses(*team.function, is_reused,
                                  [&](const llvm::BasicBlock* block) { return team.meets_at(block); });
}

}  // namespace

void meet_at(Team& team, llvm::Instruction& first, llvm::Instruction& last, std::uint32_t site) {
    llvm::BasicBlock* meeting = first.getParent()->splitBasicBlock(&first, "meeting");
    if (!last.isTerminator()) meeting->splitBasicBlock(last.getNextNode());
    team.meetings[meeting] = site;
}

void run_members_in_turn(Team team) {
    meet_at_both_ends(team);
    Uniformity uniformity = find_uniformity(team);
    add_optional_meetings(team, uniformity);
    copy_locals_for_members(team);
    llvm::MDNode* accesses = team.is_innermost ? mark_accesses(team) : nullptr;
    emit_member_loops(team, uniformity, carry_values(team, uniformity), accesses);
    team.member->eraseFromParent();
}

}  // namespace lanewise::compiler::cpu
