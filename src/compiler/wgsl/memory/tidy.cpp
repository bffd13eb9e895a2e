#include "compiler/wgsl/memory/tidy.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/ptx/unroll.hpp"
#include "compiler/wgsl/memory/roots.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

namespace lanewise::compiler::wgsl {

namespace {

/// Each early exit of an unrolled loop nests the rest one level deeper, and WGSL limits the depth.
constexpr unsigned most_passes_with_exits = 8;

class Analyses {
public:
    explicit Analyses(llvm::Function& function) : function_(function) {
        builder_.registerModuleAnalyses(modules_);
        builder_.registerCGSCCAnalyses(components_);
        builder_.registerFunctionAnalyses(functions_);
        builder_.registerLoopAnalyses(loops_);
        builder_.crossRegisterProxies(loops_, functions_, components_, modules_);
    }

    template <class... Passes>
    void run(Passes... passes) {
        (functions_.invalidate(function_, passes.run(function_, functions_)), ...);
    }

    llvm::ScalarEvolution& evolution() { return functions_.getResult<llvm::ScalarEvolutionAnalysis>(function_); }

private:
    llvm::Function& function_;
    llvm::PassBuilder builder_;
    llvm::LoopAnalysisManager loops_;
    llvm::FunctionAnalysisManager functions_;
    llvm::CGSCCAnalysisManager components_;
    llvm::ModuleAnalysisManager modules_;
};

struct UnrollHint : llvm::PassInfoMixin<UnrollHint> {
    static llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager& /*analyses*/,
                                       llvm::LoopStandardAnalysisResults& results, llvm::LPMUpdater& /*updater*/) {
        if (results.SE.getSmallConstantMaxTripCount(&loop) > most_passes_with_exits &&
            (loop.getExitingBlock() == nullptr || results.SE.getSmallConstantTripCount(&loop) == 0)) {
            loop.setLoopAlreadyUnrolled();
        } else {
            ptx::unroll_if_short(loop, results.SE);
        }
        return llvm::PreservedAnalyses::all();
    }
};

void narrow(llvm::PHINode& wide) {
    llvm::IRBuilder<> builder(&wide);
    llvm::PHINode* low = builder.CreatePHI(builder.getInt32Ty(), wide.getNumIncomingValues());
    for (llvm::BasicBlock* from : wide.blocks()) {
        builder.SetInsertPoint(from->getTerminator());
        const int earlier = low->getBasicBlockIndex(from);
        low->addIncoming(earlier >= 0 ? low->getIncomingValue(earlier)
                                      : builder.CreateTrunc(wide.getIncomingValueForBlock(from), low->getType()),
                         from);
    }
    builder.SetInsertPoint(wide.getParent()->getFirstInsertionPt());
    wide.replaceAllUsesWith(builder.CreateZExt(low, wide.getType()));
    wide.eraseFromParent();
}

}  // namespace

void narrow_view_counts(llvm::Function& entry) {
    llvm::DenseSet<std::uint64_t> counts;
    for (const llvm::CallInst* view : calls_to(entry, Placeholder::view)) {
        counts.insert(slot_of(*view) + offsetof(detail::ViewSlot, count));
    }
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
        auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        if (load == nullptr || !load->getType()->isIntegerTy(64)) continue;
        llvm::APInt offset(64, 0);
        llvm::Value* address = load->getPointerOperand();
        if (address->stripAndAccumulateConstantOffsets(entry.getDataLayout(), offset, true) != entry.getArg(0) ||
            offset.isNegative() || !counts.contains(offset.getZExtValue())) {
            continue;
        }
        llvm::IRBuilder<> builder(load);
        load->replaceAllUsesWith(
            builder.CreateZExt(builder.CreateLoad(builder.getInt32Ty(), address), load->getType()));
        load->eraseFromParent();
    }
}

void promote_local_arrays(llvm::Function& entry) {
    Analyses analyses(entry);
    // Freeing one array can make the bounds of another loop constant.
    for (int round = 0; round < 2; ++round) {
        llvm::LoopPassManager unroll;
        unroll.addPass(UnrollHint());
        unroll.addPass(llvm::LoopFullUnrollPass(2, /*OnlyWhenForced=*/true));
        analyses.run(llvm::createFunctionToLoopPassAdaptor(std::move(unroll)),
                     llvm::SROAPass(llvm::SROAOptions::ModifyCFG), llvm::EarlyCSEPass(), llvm::InstCombinePass(),
                     llvm::SimplifyCFGPass());
        if (llvm::none_of(entry.getEntryBlock(), llvm::IsaPred<llvm::AllocaInst>)) break;
    }
}

void narrow_counters(llvm::Function& entry) {
    std::vector<llvm::PHINode*> counters;
    Analyses analyses(entry);
    llvm::ScalarEvolution& evolution = analyses.evolution();
    for (llvm::BasicBlock& block : entry) {
        for (llvm::PHINode& phi : block.phis()) {
            if (phi.getType()->isIntegerTy(64) && evolution.getUnsignedRangeMax(evolution.getSCEV(&phi)).isIntN(32)) {
                counters.push_back(&phi);
            }
        }
    }
    for (llvm::PHINode* counter : counters) narrow(*counter);
}

void merge_equal_values(llvm::Function& entry) { Analyses(entry).run(llvm::EarlyCSEPass()); }

void simplify_words(llvm::Function& entry) {
    llvm::Module& module = *entry.getParent();
    llvm::SmallVector<llvm::StringRef> parts;
    llvm::StringRef(module.getDataLayoutStr()).split(parts, '-', -1, false);
    llvm::erase_if(parts, [](llvm::StringRef part) { return part.starts_with("n"); });
    parts.push_back("n32");
    module.setDataLayout(llvm::join(parts, "-"));
    Analyses(entry).run(llvm::EarlyCSEPass(), llvm::ADCEPass(), llvm::InstCombinePass(), llvm::EarlyCSEPass());
}

}  // namespace lanewise::compiler::wgsl
