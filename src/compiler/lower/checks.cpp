#include "compiler/lower/checks.hpp"

#include "compiler/location.hpp"
#include "compiler/lower/checked_once.hpp"
#include "compiler/lower/checked_pointers.hpp"
#include "compiler/lower/element_loops.hpp"
#include "compiler/lower/vec_alignment.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace lanewise::compiler {

namespace {

struct Check {
    llvm::CallInst* call;
    llvm::Value* holds;
};

/// The checks that can be the first to fail, in program order.
std::vector<Check> find_checks(llvm::Function& entry) {
    const llvm::DominatorTree dominators(entry);
    llvm::DenseMap<llvm::Value*, llvm::Instruction*> latest;
    std::vector<Check> checks;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&entry)) {
        for (llvm::Instruction& instruction : *block) {
            const std::optional<Placeholder> placeholder = placeholder_of(instruction);
            if (placeholder != Placeholder::checked && placeholder != Placeholder::require) continue;
            llvm::Value* holds = instruction.getOperand(placeholder == Placeholder::checked ? 1 : 0);
            if (holds == llvm::ConstantInt::getTrue(entry.getContext())) continue;
            llvm::Instruction*& earlier = latest[holds];
            if (earlier != nullptr && dominators.dominates(earlier, &instruction)) continue;
            earlier = &instruction;
            checks.push_back({llvm::cast<llvm::CallInst>(&instruction), holds});
        }
    }
    return checks;
}

std::string describe(const llvm::CallInst& check) {
    if (placeholder_of(check) == Placeholder::checked) return "an index is out of range";
    llvm::StringRef what;
    return llvm::getConstantStringInfo(check.getArgOperand(1), what) ? what.str() : "a requirement does not hold";
}

/// With no branch and no memory involved, a vectoriser sees the fault as one more reduction.
void accumulate_faults(llvm::Function& entry, const std::vector<Check>& checks) {
    llvm::IRBuilder<> builder(&entry.getEntryBlock().front());
    llvm::Type* word = builder.getInt32Ty();
    llvm::AllocaInst* fault = builder.CreateAlloca(word, nullptr, "fault");
    builder.CreateStore(builder.getInt32(0), fault);
    std::uint32_t site = checks.size();
    for (const Check& check : checks) {
        builder.SetInsertPoint(check.call);
        llvm::Value* own = builder.CreateSelect(check.holds, builder.getInt32(0), builder.getInt32(site--));
        builder.CreateStore(builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, builder.CreateLoad(word, fault), own),
                            fault);
    }
    llvm::Function* report = declare(*entry.getParent(), Placeholder::report);
    for (llvm::BasicBlock& block : entry) {
        if (!llvm::isa<llvm::ReturnInst>(block.getTerminator())) continue;
        builder.SetInsertPoint(block.getTerminator());
        builder.CreateCall(report, builder.CreateLoad(word, fault));
    }
    llvm::DominatorTree dominators(entry);
    llvm::PromoteMemToReg(fault, dominators);
}

}  // namespace

std::vector<FaultSite> lower_checks(llvm::Function& entry) {
    unroll_element_loops(entry);
    llvm::EliminateUnreachableBlocks(entry);
    version_loops_checked_once(entry);
    const std::vector<Check> checks = find_checks(entry);
    std::vector<FaultSite> sites;
    for (const Check& check : llvm::reverse(checks)) {
        sites.push_back({user_location(*check.call), describe(*check.call)});
    }
    if (!checks.empty()) accumulate_faults(entry, checks);
    for (llvm::CallInst* requirement : calls_to(entry, Placeholder::require)) requirement->eraseFromParent();
    lower_checked_pointers(entry);
    align_vec_accesses(entry);
    return sites;
}

}  // namespace lanewise::compiler
