#include "compiler/simplify/flatten.hpp"

#include "compiler/lower/recursion.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lanewise::compiler {

namespace {

std::vector<llvm::CallBase*> calls_with_bodies(llvm::Function& function) {
    std::vector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
        if (callee != nullptr && !callee->isDeclaration()) calls.push_back(call);
    }
    return calls;
}

/// A depth-first walk. A call back to a function that is still open stays, and rises with each inlining until it
/// reaches that function, where mutual recursion has become direct.
class Flattener {
public:
    Flattener(Simplifier& simplifier, std::size_t max_instructions)
        : simplifier_(simplifier), max_instructions_(max_instructions) {}

    void visit(llvm::Function& function) {
        if (!summaries_.try_emplace(&function).second) return;
        // The one caller of a function simplifies it anyway, and launches wrap each kernel in several such.
        const bool has_one_caller = function.hasLocalLinkage() && function.hasOneUse() && !function.hasAddressTaken();
        inline_calls(function, true);
        do {
            if (!has_one_caller || calls_itself(function)) simplifier_.simplify(function);
        } while (inline_calls(function, false));
        if (calls_itself(function)) remove_recursion(function);
        summaries_[&function] = {.can_be_inlined = llvm::isInlineViable(function).isSuccess(),
                                 .has_indirect_calls = has_indirect_calls(function),
                                 .instructions = function.getInstructionCount()};
    }

private:
    /// All false while the function is open.
    struct Summary {
        bool can_be_inlined = false;
        bool has_indirect_calls = false;
        std::size_t instructions = 0;
    };

    /// Inlining can make an indirect call direct. Following those without end would unroll a recursion that goes
    /// through a pointer, so only the calls `as_written` may bring in more indirect ones.
    bool inline_calls(llvm::Function& function, bool as_written) {
        const std::vector<llvm::CallBase*> calls = calls_with_bodies(function);
        std::size_t instructions = function.getInstructionCount();
        bool changed = false;
        for (llvm::CallBase* call : calls) {
            llvm::Function& callee = *call->getCalledFunction();
            visit(callee);
            const Summary summary = summaries_[&callee];
            if (!summary.can_be_inlined || (summary.has_indirect_calls && !as_written)) continue;
            if (instructions + summary.instructions > max_instructions_) continue;
            llvm::InlineFunctionInfo info;
            if (!llvm::InlineFunction(*call, info).isSuccess()) continue;
            instructions += summary.instructions;
            changed = true;
        }
        return changed;
    }

    void remove_recursion(llvm::Function& function) {
        if (!calls_to(function, Placeholder::shared).empty()) return;
        simplifier_.eliminate_tail_calls(function);
        if (!calls_itself(function) || llvm::any_of(llvm::instructions(function), is_collective)) return;
        // An indirect call may be more of the same recursion, and one stack serves better than two nested.
        if (has_indirect_calls(function)) return;
        lower_recursion(function);
    }

    Simplifier& simplifier_;
    std::size_t max_instructions_;
    llvm::DenseMap<const llvm::Function*, Summary> summaries_;
};

}  // namespace

void flatten(llvm::Module& module, Simplifier& simplifier, std::size_t max_instructions) {
    std::vector<llvm::Function*> roots;
    for (llvm::Function& function : module) {
        if (function.isDeclaration()) continue;
        if (!function.hasLocalLinkage() || function.hasAddressTaken()) roots.push_back(&function);
    }
    Flattener flattener(simplifier, max_instructions);
    for (llvm::Function* root : roots) flattener.visit(*root);
}

bool calls_itself(const llvm::Function& function) {
    return llvm::any_of(function.users(), [&](const llvm::User* user) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
        return call != nullptr && call->getCalledFunction() == &function && call->getFunction() == &function;
    });
}

bool has_indirect_calls(const llvm::Function& function) {
    return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        return call != nullptr && call->isIndirectCall();
    });
}

}  // namespace lanewise::compiler
