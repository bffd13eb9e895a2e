#include "compiler/print/last_words.hpp"

#include "compiler/placeholder.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

namespace lanewise::compiler {

PrintingFunctions find_printing_functions(llvm::Module& module) {
    PrintingFunctions printing;
    for (const llvm::Function& function : module) {
        const std::optional<Placeholder> placeholder = placeholder_of(function);
        if (placeholder == Placeholder::print || placeholder == Placeholder::printf) printing.insert(&function);
    }
    for (std::size_t next = 0; next < printing.size(); ++next) {
        for (const llvm::User* user : printing[next]->users()) {
            if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) printing.insert(call->getFunction());
        }
    }
    return printing;
}

LastWords::LastWords(llvm::Function& function, DoomedBlocks& doomed, const PrintingFunctions& printing) {
    if (!printing.contains(&function)) return;
    llvm::BasicBlock& entry = function.getEntryBlock();
    if (llvm::CallBase* ending = doomed.lookup(&entry)) {
        doomed.erase(&entry);
        doomed.insert({entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca()), ending});
    }
    for (const auto& [block, ending] : DoomedBlocks(doomed)) {
        for (llvm::Instruction& instruction : llvm::reverse(*block)) {
            const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
            if (call == nullptr || !printing.contains(call->getCalledFunction())) continue;
            doomed.insert({block->splitBasicBlock(instruction.getNextNode()), ending});
            speaking_.insert(block);
            break;
        }
    }
    for (std::size_t next = 0; next < speaking_.size(); ++next) {
        for (llvm::BasicBlock* before : llvm::predecessors(speaking_[next])) {
            if (doomed.contains(before)) speaking_.insert(before);
        }
    }
}

std::vector<llvm::BasicBlock*> LastWords::keep(llvm::Instruction& branch, unsigned edge) const {
    llvm::BasicBlock* first = branch.getSuccessor(edge);
    if (!speaking_.contains(first)) return {};
    llvm::SetVector<llvm::BasicBlock*> originals;
    originals.insert(first);
    llvm::ValueToValueMapTy copy_of;
    std::vector<llvm::BasicBlock*> copies;
    for (std::size_t next = 0; next < originals.size(); ++next) {
        llvm::BasicBlock* original = originals[next];
        copy_of[original] = copies.emplace_back(llvm::CloneBasicBlock(original, copy_of, "", original->getParent()));
        for (llvm::BasicBlock* after : llvm::successors(original)) {
            if (speaking_.contains(after)) originals.insert(after);
        }
    }
    llvm::remapInstructionsInBlocks(copies, copy_of);
    branch.setSuccessor(edge, copies.front());
    for (llvm::BasicBlock* copy : copies) {
        for (llvm::Instruction& instruction : llvm::make_early_inc_range(*copy)) {
            if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
                call->removeFnAttr(llvm::Attribute::NoReturn);
            auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction);
            if (phi == nullptr) continue;
            // One entry for each edge that the copy has.
            llvm::SmallVector<std::pair<llvm::Value*, llvm::BasicBlock*>> entries;
            for (llvm::BasicBlock* before : llvm::predecessors(copy)) {
                entries.emplace_back(phi->getIncomingValueForBlock(before), before);
            }
            phi->removeIncomingValueIf([](unsigned) { return true; }, false);
            for (const auto& [value, before] : entries) phi->addIncoming(value, before);
        }
    }
    return copies;
}

}  // namespace lanewise::compiler
