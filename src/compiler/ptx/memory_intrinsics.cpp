#include "compiler/ptx/memory_intrinsics.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler::ptx {

namespace {

constexpr std::uint64_t most_bytes_without_a_loop = 256;
constexpr std::uint64_t widest_access = 16;

class Expansion {
public:
    explicit Expansion(llvm::MemIntrinsic& call)
        : call_(call),
          copy_(llvm::dyn_cast<llvm::MemTransferInst>(&call)),
          builder_(&call),
          to_(call.getDestAlign().valueOrOne()),
          from_(copy_ != nullptr ? copy_->getSourceAlign().valueOrOne() : to_) {}

    /// Words suit SROA, and are merged into vectors later. All loads come first, so the ranges may overlap.
    void unroll(std::uint64_t bytes) {
        std::vector<std::pair<std::uint64_t, llvm::Value*>> pieces;
        std::uint64_t width = std::min<std::uint64_t>(std::max(to_, from_).value(), 4);
        for (std::uint64_t offset = 0; offset < bytes; offset += width) {
            while (offset + width > bytes) width /= 2;
            pieces.emplace_back(offset, read(builder_.getInt64(offset), width, offset));
        }
        for (const auto& [offset, value] : pieces) write(builder_.getInt64(offset), value, offset);
    }

    void loop() {
        const std::uint64_t width = std::min(std::min(to_, from_).value(), widest_access);
        llvm::Value* end = builder_.CreateZExtOrTrunc(call_.getLength(), builder_.getInt64Ty());
        llvm::Value* middle = builder_.CreateAnd(end, ~(width - 1));
        llvm::Value* start = builder_.getInt64(0);
        llvm::Instruction* upwards = &call_;
        if (llvm::isa<llvm::MemMoveInst>(call_)) {
            llvm::Instruction* downwards = nullptr;
            llvm::SplitBlockAndInsertIfThenElse(builder_.CreateICmpULE(call_.getRawDest(), copy_->getRawSource()),
                                                call_.getIterator(), &upwards, &downwards);
            add_loop(downwards, middle, end, 1, true);
            add_loop(downwards, start, middle, width, true);
        }
        add_loop(upwards, start, middle, width, false);
        add_loop(upwards, middle, end, 1, false);
    }

private:
    /// Here and below, `offset` is a multiple of `stride`.
    llvm::Value* read(llvm::Value* offset, std::uint64_t width, std::uint64_t stride) {
        llvm::Type* type = builder_.getIntNTy(width * 8);
        if (copy_ == nullptr) {
            llvm::Value* byte = builder_.CreateZExt(llvm::cast<llvm::MemSetInst>(call_).getValue(), type);
            return builder_.CreateMul(byte, builder_.getInt(llvm::APInt::getSplat(width * 8, llvm::APInt(8, 1))));
        }
        return builder_.CreateAlignedLoad(type, builder_.CreateInBoundsPtrAdd(copy_->getRawSource(), offset),
                                          llvm::commonAlignment(from_, stride), call_.isVolatile());
    }

    void write(llvm::Value* offset, llvm::Value* value, std::uint64_t stride) {
        builder_.CreateAlignedStore(value, builder_.CreateInBoundsPtrAdd(call_.getRawDest(), offset),
                                    llvm::commonAlignment(to_, stride), call_.isVolatile());
    }

    /// Moves the bytes from `low` up to `high`.
    void add_loop(llvm::Instruction* before, llvm::Value* low, llvm::Value* high, std::uint64_t width, bool downwards) {
        llvm::BasicBlock* ahead = before->getParent();
        llvm::BasicBlock* after = llvm::SplitBlock(ahead, before);
        llvm::BasicBlock* body = llvm::BasicBlock::Create(call_.getContext(), "", ahead->getParent(), after);
        ahead->getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(ahead);
        builder_.CreateCondBr(builder_.CreateICmpEQ(low, high), after, body);

        builder_.SetInsertPoint(body);
        llvm::PHINode* position = builder_.CreatePHI(builder_.getInt64Ty(), 2);
        llvm::Value* next = builder_.CreateAdd(position, builder_.getInt64(downwards ? -width : width));
        llvm::Value* offset = downwards ? next : position;
        write(offset, read(offset, width, width), width);
        builder_.CreateCondBr(builder_.CreateICmpEQ(next, downwards ? low : high), after, body);
        position->addIncoming(downwards ? high : low, ahead);
        position->addIncoming(next, body);
    }

    llvm::MemIntrinsic& call_;
    llvm::MemTransferInst* copy_;  ///< Null for memset.
    llvm::IRBuilder<> builder_;
    llvm::Align to_;
    llvm::Align from_;
};

}  // namespace

void expand_memory_intrinsics(llvm::Function& kernel) {
    std::vector<llvm::MemIntrinsic*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) calls.push_back(call);
    }
    for (llvm::MemIntrinsic* call : calls) {
        const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call->getLength());
        if (length != nullptr && length->getZExtValue() <= most_bytes_without_a_loop) {
            Expansion(*call).unroll(length->getZExtValue());
        } else {
            Expansion(*call).loop();
        }
        call->eraseFromParent();
    }
}

}  // namespace lanewise::compiler::ptx
