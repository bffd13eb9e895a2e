#include "compiler/simplify/collectives.hpp"

#include "compiler/placeholder.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler {

namespace {

bool is_performed_together(const llvm::Instruction& instruction, bool through_pointers) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr) return false;
    if (call->isInlineAsm()) return llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->hasSideEffects();
    if (call->isIndirectCall()) return through_pointers;
    return call->isConvergent() && placeholder_of(*call) != Placeholder::shared;
}

}  // namespace

void mark_convergent_functions(llvm::Module& module) {
    bool through_pointers = false;
    for (bool changed = true; changed;) {
        changed = false;
        // Clang emits callers before callees, so this order settles in few rounds.
        for (llvm::Function& function : llvm::reverse(module)) {
            const auto together = [&](const llvm::Instruction& at) {
                return is_performed_together(at, through_pointers);
            };
            if (function.isConvergent() || llvm::none_of(llvm::instructions(function), together)) continue;
            function.setConvergent();
            through_pointers = through_pointers || function.hasAddressTaken();
            changed = true;
        }
    }
}

}  // namespace lanewise::compiler
