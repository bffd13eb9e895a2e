#pragma once
// What a kernel prints on its way to a throw, an abort or a failed assertion. The rest of such a path is dropped.

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace lanewise::compiler {

/// For each block that can only end in a call that does not return, one such call.
using DoomedBlocks = llvm::MapVector<llvm::BasicBlock*, llvm::CallBase*>;

/// Those that print, or call one that does.
using PrintingFunctions = llvm::SetVector<const llvm::Function*>;
PrintingFunctions find_printing_functions(llvm::Module& module);

class LastWords {
public:
    /// Splits each doomed block after its last print, and the entry block, if doomed, after its allocas.
    LastWords(llvm::Function& function, DoomedBlocks& doomed, const PrintingFunctions& printing);

    /// If that edge leads to a doomed print, gives it a copy of its own of all up to the last one, and returns the
    /// copied blocks, which are not doomed. They lead to each other, and to doomed blocks that print nothing.
    std::vector<llvm::BasicBlock*> keep(llvm::Instruction& branch, unsigned edge) const;

private:
    llvm::SetVector<llvm::BasicBlock*> speaking_;  ///< The doomed blocks that hold a print, or lead to one.
};

}  // namespace lanewise::compiler
