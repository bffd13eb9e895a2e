#include "compiler/wgsl/memory/place.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

namespace lanewise::compiler::wgsl {

namespace {

bool is_zero(const llvm::Value* value) {
    const auto* number = llvm::dyn_cast<llvm::ConstantInt>(value);
    return number != nullptr && number->isZero();
}

llvm::Value* add(llvm::IRBuilderBase& builder, llvm::Value* a, llvm::Value* b) {
    if (is_zero(a)) return b;
    return is_zero(b) ? a : builder.CreateAdd(a, b);
}

llvm::Value* times(llvm::IRBuilderBase& builder, llvm::Value* value, std::int64_t factor) {
    return factor == 1 ? value : builder.CreateMul(value, builder.getInt32(factor));
}

/// `(origin + bytes) / width`, worked out beside the origin so that every access to a view shares it.
llvm::Value* first_index(llvm::IRBuilderBase& builder, llvm::Value* origin, std::uint32_t bytes, std::uint32_t width) {
    const llvm::IRBuilderBase::InsertPointGuard guard(builder);
    if (auto* definition = llvm::dyn_cast<llvm::Instruction>(origin)) {
        builder.SetInsertPoint(*definition->getInsertionPointAfterDef());
    }
    llvm::Value* start = add(builder, origin, builder.getInt32(bytes));
    return width == 1 ? start : builder.CreateLShr(start, llvm::Log2_32(width));
}

}  // namespace

Offset advance(llvm::IRBuilderBase& builder, Offset offset, llvm::Value* index, std::int64_t scale) {
    const std::uint32_t unit = std::min(offset.unit, unit_dividing(scale));
    offset.steps = add(builder, times(builder, offset.steps, offset.unit / unit), times(builder, index, scale / unit));
    offset.unit = unit;
    return offset;
}

llvm::Value* steps_in(llvm::IRBuilderBase& builder, const Offset& offset, std::uint32_t unit) {
    return add(builder, times(builder, offset.steps, offset.unit / unit), builder.getInt32(offset.constant / unit));
}

llvm::Value* index_in(llvm::IRBuilderBase& builder, const Offset& offset, std::uint32_t width) {
    if (offset.unit < width) return builder.CreateLShr(index_in(builder, offset, 1), llvm::Log2_32(width));
    const std::uint32_t remainder = offset.constant & (width - 1);
    llvm::Value* start = add(builder, first_index(builder, offset.origin, remainder, width),
                             times(builder, offset.steps, offset.unit / width));
    return add(builder, start, builder.getInt32((offset.constant - remainder) / width));
}

llvm::Value* bits_into_word(llvm::IRBuilderBase& builder, const Offset& offset) {
    llvm::Value* byte = offset.unit < word_bytes
                            ? index_in(builder, offset, 1)
                            : first_index(builder, offset.origin, offset.constant & (word_bytes - 1), 1);
    return builder.CreateShl(builder.CreateAnd(byte, word_bytes - 1), 3);
}

llvm::Align known_alignment(const Place& place, const llvm::DataLayout& layout) {
    if (!is_zero(place.offset.origin)) return {};
    std::uint64_t stride = place.offset.unit;
    if (stride < word_bytes) stride <<= llvm::computeKnownBits(place.offset.steps, layout).countMinTrailingZeros();
    return llvm::commonAlignment(llvm::Align(llvm::MinAlign(stride, word_bytes)), place.offset.constant);
}

llvm::CallInst* pointer_to(llvm::IRBuilderBase& builder, const Place& place) {
    llvm::Type* word = builder.getInt32Ty();
    llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        "wgsl.place", builder.getPtrTy(), word, word, word, word, builder.getInt64Ty());
    auto* function = llvm::cast<llvm::Function>(callee.getCallee());
    if (function->use_empty()) {
        function->setDoesNotAccessMemory();
        function->setDoesNotThrow();
        function->setWillReturn();
    }
    return builder.CreateCall(callee, {builder.getInt32(place.root), place.offset.origin, place.offset.steps,
                                       builder.getInt32(place.offset.unit), builder.getInt64(place.offset.constant)});
}

Place place_of(const llvm::Value& pointer) {
    const auto& call = llvm::cast<llvm::CallInst>(pointer);
    const auto number = [&](unsigned position) {
        return llvm::cast<llvm::ConstantInt>(call.getArgOperand(position))->getSExtValue();
    };
    return {static_cast<std::uint32_t>(number(0)),
            {call.getArgOperand(1), call.getArgOperand(2), static_cast<std::uint32_t>(number(3)), number(4)}};
}

}  // namespace lanewise::compiler::wgsl
