#include "compiler/wgsl/memory/pieces.hpp"

#include "compiler/wgsl/memory/place.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include <bit>

namespace lanewise::compiler::wgsl {

namespace {

/// A longer copy is a loop.
constexpr std::uint64_t most_straight_bytes = 128;

/// The start of the bytes that an access reaches.
struct Cursor {
    Place place;
    llvm::Align alignment;
    bool is_volatile;

    [[nodiscard]] Cursor operator+(std::uint64_t bytes) const {
        return {place + static_cast<std::int64_t>(bytes), llvm::commonAlignment(alignment, bytes), is_volatile};
    }
    [[nodiscard]] Cursor advanced(llvm::IRBuilderBase& builder, llvm::Value* index, std::uint32_t scale) const {
        return {{place.root, advance(builder, place.offset, index, scale)},
                llvm::commonAlignment(alignment, scale),
                is_volatile};
    }
    llvm::Value* load(llvm::IRBuilderBase& builder, std::uint32_t bytes) const {
        return builder.CreateAlignedLoad(builder.getIntNTy(bytes * 8), pointer_to(builder, place), alignment,
                                         is_volatile);
    }
    void store(llvm::IRBuilderBase& builder, llvm::Value* piece) const {
        builder.CreateAlignedStore(piece, pointer_to(builder, place), alignment, is_volatile);
    }
};

Cursor cursor_of(const llvm::Instruction& access, const llvm::Value& pointer, llvm::MaybeAlign claimed) {
    const Place place = place_of(pointer);
    return {place, std::max(claimed.valueOrOne(), known_alignment(place, access.getDataLayout())), access.isVolatile()};
}

struct Piece {
    std::uint64_t offset;
    std::uint32_t bytes;
};

llvm::SmallVector<Piece> pieces_of(std::uint64_t bytes) {
    llvm::SmallVector<Piece> pieces;
    for (std::uint64_t offset = 0; offset < bytes; offset += pieces.back().bytes) {
        pieces.emplace_back(offset, std::bit_floor(std::min<std::uint64_t>(bytes - offset, word_bytes)));
    }
    return pieces;
}

class CopyExpander {
public:
    CopyExpander(llvm::MemIntrinsic& copy, const RootTable& roots)
        : copy_(copy), builder_(&copy), to_(cursor_of(copy, *copy.getRawDest(), copy.getDestAlign())) {
        const auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(&copy);
        if (transfer == nullptr) {
            llvm::Value* byte = builder_.CreateZExt(copy.getArgOperand(1), builder_.getInt32Ty());
            fill_ = builder_.CreateMul(byte, builder_.getInt32(0x0101'0101));
            return;
        }
        from_ = cursor_of(copy, *transfer->getRawSource(), transfer->getSourceAlign());
        may_overlap_ = llvm::isa<llvm::MemMoveInst>(copy) && roots.may_overlap(to_.place.root, from_->place.root);
    }

    void run() {
        const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy_.getLength());
        if (length != nullptr && length->getZExtValue() <= most_straight_bytes) {
            move(to_, from_, length->getZExtValue());
        } else {
            move_in_loops();
        }
        copy_.eraseFromParent();
    }

private:
    /// Reads everything before it writes anything, so the two ranges may overlap.
    void move(const Cursor& to, const std::optional<Cursor>& from, std::uint64_t bytes) {
        const llvm::SmallVector<Piece> pieces = pieces_of(bytes);
        llvm::SmallVector<llvm::Value*> values;
        for (const Piece piece : pieces) {
            values.push_back(from ? (*from + piece.offset).load(builder_, piece.bytes)
                                  : builder_.CreateTrunc(fill_, builder_.getIntNTy(piece.bytes * 8)));
        }
        for (const auto& [piece, value] : llvm::zip(pieces, values)) (to + piece.offset).store(builder_, value);
    }

    void move_in_loops() {
        const llvm::Align alignment = from_ ? std::min(to_.alignment, from_->alignment) : to_.alignment;
        const std::uint32_t chunk = alignment >= quad_bytes ? quad_bytes : word_bytes;
        const bool has_tail = llvm::computeKnownBits(copy_.getLength(), copy_.getDataLayout()).countMinTrailingZeros() <
                              llvm::Log2_32(chunk);
        llvm::Value* zero = builder_.getInt32(0);
        llvm::Value* length = builder_.CreateZExtOrTrunc(copy_.getLength(), builder_.getInt32Ty());
        llvm::Value* tail = builder_.CreateAnd(length, chunk - 1);
        llvm::Value* tail_start = builder_.CreateSub(length, tail);
        if (may_overlap_) {
            // Views that overlap share a binding, so their offsets can be compared.
            llvm::Value* destination = index_in(builder_, to_.place.offset, 1);
            backward_ = builder_.CreateICmpUGT(destination, index_in(builder_, from_->place.offset, 1));
            if (has_tail) repeat(tail_start, builder_.CreateSelect(backward_, tail, zero), 1);
            tail = builder_.CreateSelect(backward_, zero, tail);
        }
        repeat(zero, builder_.CreateLShr(length, llvm::Log2_32(chunk)), chunk);
        if (has_tail) repeat(tail_start, tail, 1);
    }

    /// Moves `count` chunks of `bytes` each, from the chunk numbered `first`.
    void repeat(llvm::Value* first, llvm::Value* count, std::uint32_t bytes) {
        llvm::BasicBlock* before = copy_.getParent();
        llvm::BasicBlock* after = before->splitBasicBlock(&copy_);
        auto* header = llvm::BasicBlock::Create(copy_.getContext(), "", before->getParent(), after);
        auto* body = llvm::BasicBlock::Create(copy_.getContext(), "", before->getParent(), after);
        before->getTerminator()->setSuccessor(0, header);

        builder_.SetInsertPoint(header);
        llvm::PHINode* done = builder_.CreatePHI(builder_.getInt32Ty(), 2);
        builder_.CreateCondBr(builder_.CreateICmpULT(done, count), body, after);

        builder_.SetInsertPoint(body);
        llvm::Value* next = builder_.CreateAdd(done, builder_.getInt32(1));
        done->addIncoming(builder_.getInt32(0), before);
        done->addIncoming(next, body);
        llvm::Value* index =
            may_overlap_ ? builder_.CreateSelect(backward_, builder_.CreateSub(count, next), done) : done;
        index = builder_.CreateAdd(first, index);
        const Cursor to = to_.advanced(builder_, index, bytes);
        move(to, from_.transform([&](const Cursor& from) { return from.advanced(builder_, index, bytes); }), bytes);
        builder_.CreateBr(header);
        builder_.SetInsertPoint(&copy_);
    }

    llvm::MemIntrinsic& copy_;
    llvm::IRBuilder<> builder_;
    Cursor to_;
    std::optional<Cursor> from_;
    llvm::Value* fill_ = nullptr;  ///< A word of the byte that a memset writes.
    bool may_overlap_ = false;
    llvm::Value* backward_ = nullptr;
};

struct Member {
    llvm::Type* type;
    std::uint64_t offset;
};

/// The fields or elements of `type`. None for a number, or for a vector whose elements are not whole bytes.
std::optional<llvm::SmallVector<Member>> members_of(llvm::Type* type, const llvm::DataLayout& layout) {
    llvm::SmallVector<Member> members;
    if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
        const auto offsets = layout.getStructLayout(structure)->getMemberOffsets();
        for (const auto& [field, offset] : llvm::zip(structure->elements(), offsets))
            members.emplace_back(field, offset);
    } else if (const auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) {
        for (std::uint64_t index = 0; index < array->getNumElements(); ++index) {
            members.emplace_back(array->getElementType(), index * layout.getTypeAllocSize(array->getElementType()));
        }
    } else if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
               vector != nullptr && vector->getScalarSizeInBits() % 8 == 0) {
        for (std::uint64_t index = 0; index < vector->getNumElements(); ++index) {
            members.emplace_back(vector->getElementType(), index * vector->getScalarSizeInBits() / 8);
        }
    } else {
        return std::nullopt;
    }
    return members;
}

llvm::Value* load_pieces(llvm::IRBuilderBase& builder, const Cursor& from, llvm::Type* type) {
    const llvm::DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
    if (const auto members = members_of(type, layout)) {
        llvm::Value* whole = llvm::PoisonValue::get(type);
        for (const auto& [index, member] : llvm::enumerate(*members)) {
            llvm::Value* part = load_pieces(builder, from + member.offset, member.type);
            whole = type->isVectorTy() ? builder.CreateInsertElement(whole, part, index)
                                       : builder.CreateInsertValue(whole, part, index);
        }
        return whole;
    }
    llvm::Type* stored = builder.getIntNTy(layout.getTypeStoreSizeInBits(type));
    llvm::Value* bits = nullptr;
    for (const Piece piece : pieces_of(layout.getTypeStoreSize(type))) {
        llvm::Value* part = builder.CreateZExt((from + piece.offset).load(builder, piece.bytes), stored);
        bits = bits == nullptr ? part : builder.CreateOr(bits, builder.CreateShl(part, piece.offset * 8));
    }
    return builder.CreateBitCast(builder.CreateTrunc(bits, builder.getIntNTy(layout.getTypeSizeInBits(type))), type);
}

void store_pieces(llvm::IRBuilderBase& builder, const Cursor& to, llvm::Value* value) {
    const llvm::DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
    llvm::Type* type = value->getType();
    if (const auto members = members_of(type, layout)) {
        for (const auto& [index, member] : llvm::enumerate(*members)) {
            store_pieces(builder, to + member.offset,
                         type->isVectorTy() ? builder.CreateExtractElement(value, index)
                                            : builder.CreateExtractValue(value, index));
        }
        return;
    }
    llvm::Value* bits = builder.CreateBitCast(value, builder.getIntNTy(layout.getTypeSizeInBits(type)));
    for (const Piece piece : pieces_of(layout.getTypeStoreSize(type))) {
        llvm::Value* part = piece.offset == 0 ? bits : builder.CreateLShr(bits, piece.offset * 8);
        (to + piece.offset).store(builder, builder.CreateZExtOrTrunc(part, builder.getIntNTy(piece.bytes * 8)));
    }
}

}  // namespace

void expand_copies(llvm::Function& entry, const RootTable& roots) {
    std::vector<llvm::MemIntrinsic*> copies;
    for (llvm::Instruction& instruction : llvm::instructions(entry)) {
        if (auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) copies.push_back(copy);
    }
    for (llvm::MemIntrinsic* copy : copies) CopyExpander(*copy, roots).run();
}

void split_accesses(llvm::Function& entry) {
    for (llvm::Instruction& access : llvm::make_early_inc_range(llvm::instructions(entry))) {
        const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
        if (pointer == nullptr) continue;
        llvm::IRBuilder<> builder(&access);
        const Cursor cursor = cursor_of(access, *pointer, llvm::getLoadStoreAlignment(&access));
        if (llvm::isa<llvm::StoreInst>(access)) {
            store_pieces(builder, cursor, access.getOperand(0));
        } else {
            access.replaceAllUsesWith(load_pieces(builder, cursor, access.getType()));
        }
        access.eraseFromParent();
    }
}

}  // namespace lanewise::compiler::wgsl
