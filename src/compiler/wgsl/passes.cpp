#include "compiler/wgsl/passes.hpp"

#include "compiler/lower/short_loops.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>

namespace lanewise::compiler::wgsl {

namespace {

/// Drivers compile WGSL while the user waits, and take long over each loop.
constexpr unsigned most_copies_of_a_loop = 16;

struct UnrollHint : llvm::PassInfoMixin<UnrollHint> {
    static llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager& /*analyses*/,
                                       llvm::LoopStandardAnalysisResults& results, llvm::LPMUpdater& /*updater*/) {
        if (loop.isInnermost() || results.SE.getSmallConstantTripCount(&loop) <= most_copies_of_a_loop) {
            unroll_if_short(loop, results.SE);
        }
        return llvm::PreservedAnalyses::all();
    }
};

bool add_own_pass(llvm::StringRef name, llvm::LoopPassManager& passes,
                  llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
    if (name != "unroll-hint") return false;
    passes.addPass(UnrollHint());
    return true;
}

/// Needs loops that test at their top, where a test bounds the counter for the whole body.
void fold_checks(llvm::Function& function) {
    run_passes(function, "sccp,correlated-propagation,constraint-elimination");
    tidy(function);
}

bool has_loops(llvm::Function& function) { return !llvm::LoopInfo(llvm::DominatorTree(function)).empty(); }

}  // namespace

void run_passes(llvm::Function& function, llvm::StringRef pipeline) {
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager components;
    llvm::ModuleAnalysisManager modules;
    llvm::PassBuilder builder;
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    builder.registerPipelineParsingCallback(add_own_pass);

    llvm::FunctionPassManager passes;
    if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) llvm::report_fatal_error(std::move(error));
    passes.run(function, functions);
}

void tidy(llvm::Function& function) {
    run_passes(function, "sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg");
}

void optimise(llvm::Function& function) {
    fold_checks(function);
    // The second round takes the loops whose length was in an array, or behind a check, that the first removed.
    for (int round = 0; round < 2 && has_loops(function); ++round) {
        run_passes(function, "loop-mssa(loop-rotate,licm),loop(indvars,loop-deletion,unroll-hint,loop-unroll-full)");
        tidy(function);
    }
    // Only loops with a pragma that gives a count are left to unroll.
    run_passes(function, "loop-unroll<no-partial;no-peeling;no-runtime;no-upperbound>");
    fold_checks(function);
    run_passes(function, "dse,adce");
}

void tidy_words(llvm::Function& function) {
    run_passes(function, "adce,instsimplify,early-cse<memssa>,simplifycfg,loop-mssa(licm),early-cse,adce,simplifycfg");
    // SimplifyCFG leaves these where it removes a branch to `unreachable`.
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        if (llvm::isa<llvm::AssumeInst>(instruction)) instruction.eraseFromParent();
    }
    run_passes(function, "dce");
}

}  // namespace lanewise::compiler::wgsl
