#include "compiler/wgsl/element_copies.hpp"

#include "compiler/kernel.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::compiler::wgsl {

namespace {

constexpr std::uint64_t word_bytes = 4;
constexpr std::uint64_t most_bytes = 64;

/// A thread's own memory may hold pointers, which must not pass through words.
bool is_words_in_common(const llvm::Value* address, llvm::MaybeAlign alignment) {
    const llvm::Value* object = llvm::getUnderlyingObject(address);
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object);
    return alignment.valueOrOne() >= word_bytes &&
           (placeholder_of(*object) == Placeholder::view ||
            (global != nullptr && global->getSection() == llvm::StringRef(shared_section)));
}

/// Null where the call is left as it is.
llvm::Value* value_written(llvm::MemIntrinsic& call, llvm::IRBuilder<>& builder) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
    const std::uint64_t bytes = length != nullptr ? length->getZExtValue() : 0;
    if (bytes == 0 || bytes > most_bytes || bytes % word_bytes != 0 || call.isVolatile() ||
        !is_words_in_common(call.getDest(), call.getDestAlign())) {
        return nullptr;
    }
    llvm::Type* type = llvm::FixedVectorType::get(builder.getInt32Ty(), bytes / word_bytes);
    if (const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&call)) {
        return fill->getValue() == builder.getInt8(0) ? llvm::Constant::getNullValue(type) : nullptr;
    }
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call);
    if (copy == nullptr || !is_words_in_common(copy->getSource(), copy->getSourceAlign())) return nullptr;
    return builder.CreateAlignedLoad(type, copy->getSource(), copy->getSourceAlign());
}

}  // namespace

void expand_element_copies(llvm::Function& entry) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
        auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
        if (call == nullptr) continue;
        llvm::IRBuilder<> builder(call);
        llvm::Value* value = value_written(*call, builder);
        if (value == nullptr) continue;
        builder.CreateAlignedStore(value, call->getDest(), call->getDestAlign());
        call->eraseFromParent();
    }
}

}  // namespace lanewise::compiler::wgsl
