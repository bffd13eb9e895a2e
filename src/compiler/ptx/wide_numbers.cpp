#include "compiler/ptx/wide_numbers.hpp"

#include "compiler/location.hpp"
#include "message/message.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler::ptx {

namespace {

bool is_wide_float(const llvm::Value* value) {
    return value->getType()->isFPOrFPVectorTy() && value->getType()->getScalarSizeInBits() > 64;
}

bool is_wide_integer(const llvm::Type* type) {
    return type->isIntegerTy() && type->getIntegerBitWidth() > 64 && type->getIntegerBitWidth() <= 128;
}

}  // namespace

Result<void> refuse_wide_floats(const llvm::Function& kernel) {
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (llvm::isa<llvm::PHINode>(instruction)) continue;
        if (!is_wide_float(&instruction) && llvm::none_of(instruction.operand_values(), is_wide_float)) continue;
        SourceLocation location = user_location(instruction);
        std::string message = text(
            "{}: an NVIDIA GPU has no 'long double'; use 'double', and no literal that ends in L", to_string(location));
        return std::unexpected(Error(ErrorKind::unsupported, std::move(message), std::move(location)));
    }
    return {};
}

void inline_wide_conversions(llvm::Function& kernel) {
    // LLVM expands a conversion itself once the integer has more than 128 bits.
    llvm::Type* wider = llvm::Type::getIntNTy(kernel.getContext(), 129);
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        auto* cast = llvm::dyn_cast<llvm::CastInst>(&instruction);
        if (cast == nullptr) continue;
        llvm::IRBuilder<> builder(cast);
        if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(cast) && is_wide_integer(cast->getSrcTy())) {
            cast->setOperand(0, builder.CreateIntCast(cast->getOperand(0), wider, llvm::isa<llvm::SIToFPInst>(cast)));
        } else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(cast) && is_wide_integer(cast->getDestTy())) {
            cast->replaceAllUsesWith(builder.CreateTrunc(
                builder.CreateCast(cast->getOpcode(), cast->getOperand(0), wider), cast->getDestTy()));
            cast->eraseFromParent();
        }
    }
}

}  // namespace lanewise::compiler::ptx
