#include "compiler/ptx/optimise.hpp"

#include "compiler/lower/reducible.hpp"
#include "compiler/lower/short_loops.hpp"
#include "compiler/ptx/memory_intrinsics.hpp"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

namespace lanewise::compiler::ptx {

namespace {

struct Analyses {
    explicit Analyses(llvm::PassBuilder& builder) {
        builder.registerModuleAnalyses(modules);
        builder.registerCGSCCAnalyses(components);
        builder.registerFunctionAnalyses(functions);
        builder.registerLoopAnalyses(loops);
        builder.crossRegisterProxies(loops, functions, components, modules);
    }

    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager components;
    llvm::ModuleAnalysisManager modules;
};

struct Step : llvm::PassInfoMixin<Step> {
    explicit Step(std::function<void(llvm::Function&)> work) : change(std::move(work)) {}
    llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) const {
        change(function);
        return llvm::PreservedAnalyses::none();
    }
    std::function<void(llvm::Function&)> change;
};

struct UnrollHint : llvm::PassInfoMixin<UnrollHint> {
    static llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager& /*analyses*/,
                                       llvm::LoopStandardAnalysisResults& results, llvm::LPMUpdater& /*updater*/) {
        unroll_if_short(loop, results.SE);
        return llvm::PreservedAnalyses::all();
    }
};

void add_clean_up(llvm::FunctionPassManager& passes) {
    passes.addPass(llvm::SROAPass(llvm::SROAOptions::ModifyCFG));
    passes.addPass(llvm::EarlyCSEPass());
    passes.addPass(llvm::InstCombinePass());
    passes.addPass(llvm::SimplifyCFGPass());
}

}  // namespace

void tidy(llvm::Function& function, llvm::TargetMachine& machine) {
    llvm::PassBuilder builder(&machine);
    Analyses analyses(builder);
    llvm::FunctionPassManager passes;
    add_clean_up(passes);
    passes.run(function, analyses.functions);
}

void split_vectors(llvm::Function& kernel, llvm::TargetMachine& machine) {
    llvm::PassBuilder builder(&machine);
    Analyses analyses(builder);
    llvm::FunctionPassManager passes;
    passes.addPass(llvm::ScalarizerPass({.ScalarizeMinBits = 32}));
    passes.addPass(llvm::ADCEPass());
    passes.run(kernel, analyses.functions);
}

void optimise(llvm::Function& kernel, llvm::TargetMachine& machine, const ReadOnlyViews& read_only) {
    // A thread is one lane already. The back end merges its neighbouring loads and stores.
    llvm::PipelineTuningOptions tuning;
    tuning.LoopVectorization = false;
    tuning.LoopInterleaving = false;
    tuning.SLPVectorization = false;
    llvm::PassBuilder builder(&machine, tuning);
    builder.registerLateLoopOptimizationsEPCallback(
        [](llvm::LoopPassManager& passes, llvm::OptimizationLevel) { passes.addPass(UnrollHint()); });
    builder.registerOptimizerEarlyEPCallback(
        [&](llvm::ModulePassManager& module_passes, llvm::OptimizationLevel, llvm::ThinOrFullLTOPhase) {
            llvm::FunctionPassManager passes;
            passes.addPass(Step(expand_memory_intrinsics));
            add_clean_up(passes);
            passes.addPass(Step([&](llvm::Function& function) {
                if (&function == &kernel) mark_read_only_loads(kernel, read_only);
            }));
            passes.addPass(llvm::InferAddressSpacesPass());
            // Once more, now that arrays are in registers and checks have folded, which shrinks the outer loops.
            passes.addPass(llvm::createFunctionToLoopPassAdaptor(UnrollHint()));
            module_passes.addPass(llvm::createModuleToFunctionPassAdaptor(std::move(passes)));
        });
    Analyses analyses(builder);
    mark_read_only_loads(kernel, read_only);
    builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3).run(*kernel.getParent(), analyses.modules);
    // ptxas 13.0 can crash on a cycle with two ways in, when it builds for sm_90 with line information.
    make_reducible(kernel);
}

}  // namespace lanewise::compiler::ptx
