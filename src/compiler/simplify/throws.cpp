#include "compiler/simplify/throws.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/print/last_words.hpp"
#include "compiler/simplify/endings.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lanewise::compiler {

namespace {

/// What a plain pointer is taken to cover, since its type is gone.
constexpr std::uint64_t assumed_pointee_bytes = 256;

DoomedBlocks find_doomed_blocks(llvm::Function& function) {
    DoomedBlocks doomed;
    for (llvm::BasicBlock& block : function) {
        const auto ending = llvm::find_if(block, ends_the_program);
        if (ending != block.end()) doomed.insert({&block, llvm::cast<llvm::CallBase>(&*ending)});
    }
    if (doomed.empty()) return doomed;
    const DoomedBlocks endings = doomed;
    for (std::size_t next = 0; next < doomed.size(); ++next) {
        const auto [block, ending] = doomed.begin()[next];
        for (llvm::BasicBlock* before : llvm::predecessors(block)) doomed.insert({before, ending});
    }
    // Those with another way out are spared. A loop is no way out: to carry on along it would never end.
    llvm::SetVector<llvm::BasicBlock*> spared;
    for (llvm::BasicBlock& block : function) {
        if (!doomed.contains(&block)) spared.insert(&block);
    }
    for (std::size_t next = 0; next < spared.size(); ++next) {
        for (llvm::BasicBlock* before : llvm::predecessors(spared[next])) {
            if (!endings.contains(before)) spared.insert(before);
        }
    }
    doomed.remove_if([&](const auto& entry) { return spared.contains(entry.first); });
    return doomed;
}

/// Whether all that `function` does is to throw on a bad argument. Its caller then relies on not getting further.
bool is_guard(llvm::Function& function) {
    if (function.isDeclaration() || function.doesNotReturn() || !function.getReturnType()->isVoidTy()) return false;
    const DoomedBlocks doomed = find_doomed_blocks(function);
    return !doomed.empty() && llvm::none_of(llvm::instructions(function), [&](llvm::Instruction& instruction) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (call != nullptr && call->getCalledFunction() == &function) return true;
        const bool acts =
            instruction.getType()->isVoidTy() && instruction.mayWriteToMemory() && !instruction.isLifetimeStartOrEnd();
        return acts && !doomed.contains(instruction.getParent());
    });
}

void inline_guards(llvm::Module& module) {
    for (llvm::Function& function : llvm::reverse(module)) {
        if (!is_guard(function)) continue;
        for (llvm::User* user : llvm::to_vector(function.users())) {
            auto* call = llvm::dyn_cast<llvm::CallBase>(user);
            llvm::InlineFunctionInfo info;
            if (call != nullptr && call->getCalledFunction() == &function) llvm::InlineFunction(*call, info);
        }
    }
}

void return_zero(llvm::IRBuilder<>& builder, llvm::Function& function) {
    for (llvm::Argument& argument : function.args()) {
        if (!argument.hasStructRetAttr()) continue;
        const std::uint64_t bytes = function.getDataLayout().getTypeAllocSize(argument.getParamStructRetType());
        builder.CreateMemSet(&argument, builder.getInt8(0), bytes, argument.getParamAlign());
    }
    llvm::Type* type = function.getReturnType();
    if (type->isVoidTy()) {
        builder.CreateRetVoid();
    } else {
        builder.CreateRet(create_zero(builder, type, function.getAttributes().getRetDereferenceableBytes()));
    }
}

/// A new block that records the fault, and has no terminator yet.
llvm::BasicBlock* start_fault_block(llvm::IRBuilder<>& builder, llvm::CallBase& ending) {
    auto* block = llvm::BasicBlock::Create(ending.getContext(), "fault", ending.getFunction());
    builder.SetInsertPoint(block);
    builder.SetCurrentDebugLocation(ending.getDebugLoc());
    create_fault(builder, describe_ending(ending));
    return block;
}

llvm::BasicBlock* surviving_successor(llvm::BasicBlock& block, const DoomedBlocks& doomed) {
    for (llvm::BasicBlock* successor : llvm::successors(&block)) {
        if (!doomed.contains(successor) && !llvm::isa<llvm::UnreachableInst>(successor->getTerminator()))
            return successor;
    }
    return nullptr;
}

/// Sends each edge from `block` to a doomed one through a fault. It then goes on to `other`, as if from `origin`,
/// or returns where that is null.
void divert_to_faults(llvm::BasicBlock& block, const DoomedBlocks& doomed, llvm::BasicBlock& origin,
                      llvm::BasicBlock* other) {
    llvm::IRBuilder<> builder(block.getContext());
    llvm::Instruction* branch = block.getTerminator();
    for (unsigned edge = 0; edge < branch->getNumSuccessors(); ++edge) {
        llvm::CallBase* ending = doomed.lookup(branch->getSuccessor(edge));
        if (ending == nullptr) continue;
        llvm::BasicBlock* fault = start_fault_block(builder, *ending);
        branch->setSuccessor(edge, fault);
        if (other == nullptr) {
            return_zero(builder, *block.getParent());
            continue;
        }
        builder.CreateBr(other);
        for (llvm::PHINode& phi : other->phis()) phi.addIncoming(phi.getIncomingValueForBlock(&origin), fault);
    }
}

bool holds_collective(const llvm::BasicBlock* block) {
    return llvm::any_of(*block, [](const llvm::Instruction& instruction) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        return call != nullptr && call->isConvergent();
    });
}

/// A loop whose own test leads to a throw, as a search's does when it finds nothing, would carry on for ever. So once
/// that test has failed, it leaves by the next of its other ways out.
void leave_exhausted_loops(llvm::Function& function, const DoomedBlocks& doomed) {
    const llvm::LoopInfo loops{llvm::DominatorTree(function)};
    const auto stays = [](const llvm::Loop& loop, llvm::BranchInst& branch, llvm::IRBuilder<>& builder) {
        builder.SetInsertPoint(&branch);
        return loop.contains(branch.getSuccessor(0)) ? branch.getCondition() : builder.CreateNot(branch.getCondition());
    };
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
        // Threads must leave such a loop together.
        if (llvm::any_of(loop->blocks(), holds_collective)) continue;
        llvm::SmallVector<llvm::Loop::Edge> exits;
        loop->getExitEdges(exits);
        llvm::IRBuilder<> builder(function.getContext());
        llvm::AllocaInst* goes_on = nullptr;
        for (const auto& [from, to] : exits) {
            auto* branch = llvm::dyn_cast<llvm::BranchInst>(from->getTerminator());
            const bool is_own_test = from == loop->getHeader() || loop->isLoopLatch(from);
            if (branch == nullptr || !is_own_test || doomed.contains(from) || !doomed.contains(to)) continue;
            if (goes_on == nullptr) {
                builder.SetInsertPoint(function.getEntryBlock().getFirstInsertionPt());
                goes_on = builder.CreateAlloca(builder.getInt1Ty());
                builder.CreateStore(builder.getTrue(), goes_on);
            }
            llvm::Value* passed = stays(*loop, *branch, builder);
            builder.CreateStore(builder.CreateAnd(builder.CreateLoad(builder.getInt1Ty(), goes_on), passed), goes_on);
        }
        for (const auto& [from, to] : exits) {
            auto* branch = llvm::dyn_cast<llvm::BranchInst>(from->getTerminator());
            if (goes_on == nullptr || branch == nullptr || doomed.contains(to)) continue;
            llvm::Value* passed = stays(*loop, *branch, builder);
            if (!loop->contains(branch->getSuccessor(0))) branch->swapSuccessors();
            branch->setCondition(builder.CreateLogicalAnd(builder.CreateLoad(builder.getInt1Ty(), goes_on), passed));
        }
    }
}

void replace_throws(llvm::Function& function, const PrintingFunctions& printing) {
    DoomedBlocks doomed = find_doomed_blocks(function);
    if (doomed.empty()) return;
    if (function.isConvergent()) leave_exhausted_loops(function, doomed);
    const LastWords last_words(function, doomed, printing);
    llvm::IRBuilder<> builder(function.getContext());
    if (llvm::CallBase* ending = doomed.lookup(&function.getEntryBlock())) {
        start_fault_block(builder, *ending)->moveBefore(&function.getEntryBlock());
        return_zero(builder, function);
    }
    for (llvm::BasicBlock* block : llvm::to_vector(llvm::make_pointer_range(function))) {
        if (doomed.contains(block)) continue;
        llvm::BasicBlock* other = function.isConvergent() ? surviving_successor(*block, doomed) : nullptr;
        llvm::Instruction* branch = block->getTerminator();
        for (unsigned edge = 0; edge < branch->getNumSuccessors(); ++edge) {
            for (llvm::BasicBlock* kept : last_words.keep(*branch, edge))
                divert_to_faults(*kept, doomed, *block, other);
        }
        divert_to_faults(*block, doomed, *block, other);
    }
    // Nothing leads to a doomed block now, so its phis may name edges that are gone.
    llvm::EliminateUnreachableBlocks(function);
}

}  // namespace

void replace_throws(llvm::Module& module) {
    end_at_failed_checks(module);
    inline_guards(module);
    const PrintingFunctions printing = find_printing_functions(module);
    for (llvm::Function& function : module) {
        if (!function.isDeclaration()) replace_throws(function, printing);
    }
    for (llvm::Function& function : module) {
        if (function.isDeclaration()) continue;
        function.removeFnAttr(llvm::Attribute::NoReturn);
        function.removeRetAttr(llvm::Attribute::Dereferenceable);
    }
}

void create_fault(llvm::IRBuilder<>& builder, llvm::StringRef what) {
    llvm::Module& module = *builder.GetInsertBlock()->getModule();
    builder.CreateCall(declare(module, Placeholder::require), {builder.getFalse(), builder.CreateGlobalString(what)});
}

llvm::Value* create_zero(llvm::IRBuilder<>& builder, llvm::Type* type, std::uint64_t bytes) {
    llvm::Constant* zero = llvm::Constant::getNullValue(type);
    if (!type->isPointerTy()) return zero;
    return builder.CreateCall(declare(*builder.GetInsertBlock()->getModule(), Placeholder::checked),
                              {zero, builder.getFalse(), builder.getInt64(bytes > 0 ? bytes : assumed_pointee_bytes)});
}

}  // namespace lanewise::compiler
