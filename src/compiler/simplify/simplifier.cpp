#include "compiler/simplify/simplifier.hpp"

#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/JumpThreading.h>
#include <llvm/Transforms/Scalar/LowerConstantIntrinsics.h>
#include <llvm/Transforms/Scalar/LowerExpectIntrinsic.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Scalar/TailRecursionElimination.h>

namespace lanewise::compiler {

namespace {

/// Instructions that may be copied to thread one jump: enough for a scope's destructor calls.
constexpr int threading_budget = 24;

}  // namespace

Simplifier::Simplifier() {
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(components_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, components_, modules_);
}

template <class... Passes>
void Simplifier::run(llvm::Function& function, Passes... passes) {
    (functions_.invalidate(function, passes.run(function, functions_)), ...);
    // Our own passes change functions behind the manager's back.
    functions_.clear();
}

void Simplifier::promote_locals(llvm::Function& function) {
    run(function, llvm::LowerExpectIntrinsicPass(), llvm::SROAPass(llvm::SROAOptions::PreserveCFG));
}

void Simplifier::simplify(llvm::Function& function) {
    run(function, llvm::SROAPass(llvm::SROAOptions::ModifyCFG), llvm::EarlyCSEPass(), llvm::SimplifyCFGPass(),
        llvm::InstCombinePass(), llvm::SimplifyCFGPass());
}

void Simplifier::simplify_finally(llvm::Function& function) {
    run(function, llvm::LowerConstantIntrinsicsPass(), llvm::SimplifyCFGPass());
    simplify(function);
    run(function, llvm::ADCEPass());
}

void Simplifier::thread_jumps(llvm::Function& function) { run(function, llvm::JumpThreadingPass(threading_budget)); }

void Simplifier::eliminate_tail_calls(llvm::Function& function) {
    run(function, llvm::TailCallElimPass(), llvm::SimplifyCFGPass());
}

}  // namespace lanewise::compiler
