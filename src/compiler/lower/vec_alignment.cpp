#include "compiler/lower/vec_alignment.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace lanewise::compiler {

namespace {

llvm::Align alignment_of(const llvm::Value& address, const llvm::DataLayout& layout) {
    const auto* step = llvm::dyn_cast<llvm::GEPOperator>(&address);
    if (step == nullptr) return {};
    const unsigned bits = layout.getIndexTypeSizeInBits(address.getType());
    llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> strides;
    llvm::APInt offset(bits, 0);
    if (!step->collectOffset(layout, bits, strides, offset)) return {};

    llvm::Align alignment = indexes_vecs(address) ? llvm::Align(layout.getTypeAllocSize(step->getSourceElementType()))
                                                  : alignment_of(*step->getPointerOperand(), layout);
    for (const auto& [index, stride] : strides) alignment = llvm::commonAlignment(alignment, stride.getZExtValue());
    return llvm::commonAlignment(alignment, offset.getZExtValue());
}

}  // namespace

bool indexes_vecs(const llvm::Value& address) {
    const auto* step = llvm::dyn_cast<llvm::GEPOperator>(&address);
    const auto* type = step != nullptr ? llvm::dyn_cast<llvm::StructType>(step->getSourceElementType()) : nullptr;
    if (type == nullptr || !type->hasName()) return false;
    // Clang tells a template's instances apart by a number after a dot.
    llvm::StringRef name = type->getName();
    return name.consume_front("struct.lanewise::Vec") && (name.empty() || name.starts_with('.'));
}

void align_vec_accesses(llvm::Function& entry) {
    for (llvm::Instruction& access : llvm::instructions(entry)) {
        const llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
        if (address == nullptr) continue;
        llvm::setLoadStoreAlignment(
            &access, std::max(llvm::getLoadStoreAlignment(&access), alignment_of(*address, entry.getDataLayout())));
    }
}

}  // namespace lanewise::compiler
