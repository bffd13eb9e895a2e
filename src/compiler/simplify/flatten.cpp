#include "compiler/simplify/flatten.hpp"

#include "compiler/lower/mutual_recursion.hpp"
#include "compiler/lower/recursion.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/ADT/SetVector.h>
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

bool can_use_stack(llvm::Function* function) {
    // An indirect call may be more of the same recursion, which must all be on one stack.
    return !function->isVarArg() && !has_indirect_calls(*function) &&
           llvm::none_of(*function, std::mem_fn(&llvm::BasicBlock::hasAddressTaken)) &&
           calls_to(*function, Placeholder::shared).empty() &&
           llvm::none_of(llvm::instructions(*function), is_collective);
}

/// A depth-first walk. A call back to a function that is still open stays, and rises with each inlining until it
/// reaches that function, where mutual recursion has become direct. A function on the way that also calls itself
/// cannot be inlined, and is merged with it there.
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
        remove_recursion(function);
        summarise(function);
    }

private:
    /// All false while the function is open.
    struct Summary {
        bool is_finished = false;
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

    void summarise(llvm::Function& function) {
        summaries_[&function] = {.is_finished = true,
                                 .can_be_inlined = llvm::isInlineViable(function).isSuccess(),
                                 .has_indirect_calls = has_indirect_calls(function),
                                 .instructions = function.getInstructionCount()};
    }

    /// `function` and all that it still calls. Empty if that leads to another open function, whose turn comes later.
    llvm::SetVector<llvm::Function*> reached_from(llvm::Function& function) {
        llvm::SetVector<llvm::Function*> reached;
        reached.insert(&function);
        for (std::size_t next = 0; next < reached.size(); ++next) {
            if (next != 0 && !summaries_.lookup(reached[next]).is_finished) return {};
            for (const llvm::CallBase* call : calls_with_bodies(*reached[next]))
                reached.insert(call->getCalledFunction());
        }
        return reached;
    }

    void remove_recursion(llvm::Function& function) {
        if (calls_itself(function) && calls_to(function, Placeholder::shared).empty()) {
            simplifier_.eliminate_tail_calls(function);
        }
        const llvm::SetVector<llvm::Function*> members = reached_from(function);
        const auto is_recursive = [](const llvm::Function* member) { return calls_itself(*member); };
        if (llvm::none_of(members, is_recursive) || !llvm::all_of(members, can_use_stack)) return;
        if (members.size() == 1) return lower_recursion(function);
        llvm::Function& merged = merge_recursive_functions(members.getArrayRef());
        for (llvm::Function* member : llvm::drop_begin(members)) summarise(*member);
        visit(merged);
        inline_calls(function, true);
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
