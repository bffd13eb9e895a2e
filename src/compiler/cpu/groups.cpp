#include "compiler/cpu/groups.hpp"

#include "compiler/cpu/memory_objects.hpp"
#include "compiler/cpu/parallel_accesses.hpp"
#include "compiler/cpu/subgroups.hpp"
#include "compiler/cpu/team.hpp"
#include "compiler/cpu/thread_index.hpp"
#include "compiler/location.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

namespace lanewise::compiler::cpu {

namespace {

void replace_calls(llvm::Function& entry, Placeholder placeholder, llvm::Value* value) {
    for (llvm::CallInst* call : calls_to(entry, placeholder)) {
        if (value != nullptr) call->replaceAllUsesWith(value);
        call->eraseFromParent();
    }
}

Team make_team(llvm::Function& entry, std::uint32_t size) {
    llvm::IRBuilder<> builder(entry.getEntryBlock().getTerminator());
    llvm::Value* member = builder.CreateFreeze(llvm::PoisonValue::get(builder.getInt32Ty()), "member");
    return {.function = &entry, .size = size, .member = llvm::cast<llvm::Instruction>(member)};
}

void meet_at_barriers(Team& team, const CollectiveSites& sites) {
    for (llvm::CallInst* barrier : calls_to(*team.function, Placeholder::barrier)) {
        meet_at(team, *barrier, *barrier, sites.lookup(barrier));
    }
}

llvm::Value* add(llvm::IRBuilder<>& builder, llvm::Value* a, llvm::Value* b) { return builder.CreateNUWAdd(a, b); }

/// Replaces the ids, given the thread's `lane` and the local id of lane 0.
void number_lanes(llvm::Function& entry, llvm::IRBuilder<>& builder, llvm::Value* first_of_group, llvm::Value* leader,
                  llvm::Value* lane) {
    for (const auto& [placeholder, start] : {std::pair(Placeholder::local_id, leader),
                                             std::pair(Placeholder::global_id, add(builder, first_of_group, leader))}) {
        llvm::Value* id = add(builder, start, lane);
        replace_calls(entry, placeholder, id);
        use_parts_of_index(*id, *start, *lane, subgroup_size);
    }
}

}  // namespace

CollectiveSites add_collective_sites(Kernel& kernel) {
    CollectiveSites sites;
    if (kernel.group_size <= 1) return sites;
    std::map<std::string, std::uint32_t> known;
    for (llvm::BasicBlock* block : llvm::post_order(kernel.entry)) {
        for (const llvm::Instruction& instruction : llvm::reverse(*block)) {
            if (!is_collective(instruction)) continue;
            const FaultSite site{user_location(instruction), placeholder_of(instruction) == Placeholder::barrier
                                                                 ? "not every thread reaches this barrier"
                                                                 : "not every lane reaches this subgroup operation"};
            const auto [found, is_new] =
                known.try_emplace(to_string(site.location) + site.what, kernel.sites.size() + 1);
            if (is_new) kernel.sites.push_back(site);
            sites[llvm::cast<llvm::CallInst>(&instruction)] = found->second;
        }
    }
    return sites;
}

llvm::MDNode* run_whole_group(llvm::Function& entry, std::uint32_t size, const CollectiveSites& sites) {
    llvm::IRBuilder<> builder(entry.getEntryBlock().getTerminator());
    llvm::Value* group = builder.CreateCall(declare(*entry.getParent(), Placeholder::group_id));
    if (size == 1) {
        replace_calls(entry, Placeholder::local_id, builder.getInt32(0));
        replace_calls(entry, Placeholder::global_id, group);
        replace_calls(entry, Placeholder::barrier, nullptr);
        const auto is_reused = [](const llvm::Value* object) {
            return llvm::isa<llvm::AllocaInst>(object) || is_shared_array(object);
        };
        return mark_parallel_accesses(entry, is_reused, [](const llvm::BasicBlock*) { return false; });
    }

    // The ids go in a block of their own, since the calls that they replace may start the next one.
    llvm::BasicBlock* ids = entry.getEntryBlock().splitBasicBlock(entry.getEntryBlock().getTerminator(), "ids");
    builder.SetInsertPoint(ids->getTerminator());
    llvm::Value* first_of_group = builder.CreateNUWMul(group, builder.getInt32(size));
    Team outer = make_team(entry, size);
    if (uses_subgroups(entry)) {
        outer.size = size / subgroup_size;
        outer.is_innermost = false;
        Team lanes = make_team(entry, subgroup_size);
        llvm::Value* leader = builder.CreateNUWMul(outer.member, builder.getInt32(subgroup_size));
        number_lanes(entry, builder, first_of_group, leader, lanes.member);
        meet_at_barriers(lanes, sites);
        meet_at_subgroup_operations(lanes, sites);
        run_members_in_turn(std::move(lanes));
    } else {
        replace_calls(entry, Placeholder::local_id, outer.member);
        replace_calls(entry, Placeholder::global_id, add(builder, first_of_group, outer.member));
    }
    if (outer.size == 1) {
        outer.member->replaceAllUsesWith(builder.getInt32(0));
        outer.member->eraseFromParent();
    } else {
        meet_at_barriers(outer, sites);
        run_members_in_turn(std::move(outer));
    }
    replace_calls(entry, Placeholder::barrier, nullptr);
    return nullptr;
}

}  // namespace lanewise::compiler::cpu
