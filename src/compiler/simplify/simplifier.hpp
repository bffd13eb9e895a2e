#pragma once

#include <llvm/Analysis/CGSCCPassManager.h>
#include <llvm/Analysis/LoopAnalysisManager.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Passes/PassBuilder.h>

namespace lanewise::compiler {

/// The few LLVM passes that run before a back end. None unrolls, vectorises, or copies a convergent call.
class Simplifier {
public:
    Simplifier();

    /// Turns local variables into values, and leaves the control flow as written.
    void promote_locals(llvm::Function& function);
    void simplify(llvm::Function& function);
    /// Also settles `__builtin_constant_p` and its like, so it is for a function that is inlined nowhere.
    void simplify_finally(llvm::Function& function);
    /// Sends each path straight to where a later branch would send it. Clang routes every `break`, `continue` and
    /// `return` that leaves a scope through one switch, which makes a uniform exit look as divergent as its neighbours.
    void thread_jumps(llvm::Function& function);
    void eliminate_tail_calls(llvm::Function& function);

private:
    template <class... Passes>
    void run(llvm::Function& function, Passes... passes);

    llvm::PassBuilder builder_;
    llvm::LoopAnalysisManager loops_;
    llvm::FunctionAnalysisManager functions_;
    llvm::CGSCCAnalysisManager components_;
    llvm::ModuleAnalysisManager modules_;
};

}  // namespace lanewise::compiler
