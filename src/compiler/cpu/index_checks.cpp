#include "compiler/cpu/index_checks.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lanewise::compiler::cpu {

namespace {

using namespace llvm::PatternMatch;

struct IndexCheck {
    llvm::User* comparison;
    llvm::Value* size;
};

/// Whether `user` adds to the thread's fault unless `holds`. A kernel's own comparison may well be false for most
/// indices, and must not send them all to the slow copy.
bool records_fault(llvm::User* user, llvm::Value* holds) {
    const auto is_maximum = [](llvm::User* next) {
        return match(next, m_Intrinsic<llvm::Intrinsic::umax>(m_Value(), m_Value()));
    };
    return match(user, m_Select(m_Specific(holds), m_Zero(), m_ConstantInt())) &&
           llvm::any_of(user->users(), is_maximum);
}

std::vector<IndexCheck> find_checks(llvm::PHINode& index) {
    const llvm::DominatorTree dominators(*index.getFunction());
    const llvm::LoopInfo loops(dominators);
    const llvm::Loop* loop = loops.getLoopFor(index.getParent());
    std::vector<IndexCheck> checks;
    if (loop == nullptr || !loop->isInnermost()) return checks;
    for (llvm::User* comparison : index.users()) {
        llvm::Instruction* size = nullptr;
        llvm::CmpPredicate predicate;
        if (!match(comparison, m_c_ICmp(predicate, m_Specific(&index), m_Instruction(size)))) continue;
        if (predicate != llvm::CmpInst::ICMP_ULT || !size->getParent()->isEntryBlock()) continue;
        const auto always_records_fault = [&](llvm::User* user) {
            return records_fault(user, comparison) &&
                   dominators.dominates(llvm::cast<llvm::Instruction>(user)->getParent(), loop->getLoopLatch());
        };
        if (llvm::any_of(comparison->users(), always_records_fault)) checks.push_back({comparison, size});
    }
    return checks;
}

llvm::Function* copy_unoptimised(llvm::Function& function) {
    llvm::ValueToValueMapTy copies;
    llvm::Function* copy = llvm::CloneFunction(&function, copies);
    copy->setName(function.getName() + ".checked");
    copy->setLinkage(llvm::GlobalValue::InternalLinkage);
    copy->addFnAttr(llvm::Attribute::NoInline);
    copy->addFnAttr(llvm::Attribute::OptimizeNone);
    return copy;
}

}  // namespace

void hoist_index_checks(llvm::PHINode& index) {
    const std::vector<IndexCheck> checks = find_checks(index);
    if (checks.empty()) return;
    llvm::Function& function = *index.getFunction();
    llvm::Function* checked = copy_unoptimised(function);

    llvm::Instruction* start = function.getEntryBlock().getTerminator();
    llvm::IRBuilder<> builder(start);
    llvm::Value* last = builder.CreateZExt(function.getArg(2), index.getType());
    llvm::Value* overruns = builder.getFalse();
    for (const IndexCheck& check : checks) {
        overruns = builder.CreateOr(builder.CreateICmpUGT(last, check.size), overruns);
        check.comparison->replaceAllUsesWith(builder.getTrue());
    }
    llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(overruns, start, true);
    builder.SetInsertPoint(end);
    const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(function.args()));
    builder.CreateRet(builder.CreateCall(checked, arguments));
    end->eraseFromParent();
}

}  // namespace lanewise::compiler::cpu
