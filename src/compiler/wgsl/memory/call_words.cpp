#include "compiler/wgsl/memory/call_words.hpp"

#include "compiler/wgsl/memory/place.hpp"
#include "compiler/wgsl/word_calls.hpp"

#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler::wgsl {

namespace {

class WordAccess {
public:
    WordAccess(llvm::Instruction& access, const RootTable& roots)
        : builder_(&access),
          place_(place_of(*llvm::getLoadStorePointerOperand(&access))),
          type_(llvm::getLoadStoreType(&access)),
          bytes_(access.getDataLayout().getTypeStoreSize(type_)),
          alignment_(llvm::getLoadStoreAlignment(&access)),
          is_public_(roots.is_public(place_.root)),
          is_unchanging_(!is_public_ && !roots.is_writable(place_.root)),
          is_atomic_(access.isVolatile() && is_public_ && roots.is_writable(place_.root)) {}

    llvm::Value* load() {
        if (bytes_ == quad_bytes) return call(WordOperation::load4, index_in(builder_, place_.offset, quad_bytes));
        llvm::Value* low = read(word_at(0));
        if (alignment_ >= word_bytes) return builder_.CreateTrunc(low, type_);
        llvm::Value* shift = bits_into_word(builder_, place_.offset);
        llvm::Value* bits = builder_.CreateLShr(low, shift);
        if (may_straddle()) {
            // Two shifts, because one by 32 would be undefined. If both words are the same, this adds only high bits.
            llvm::Value* high = builder_.CreateShl(read(word_at(bytes_ - 1)), 1);
            bits = builder_.CreateOr(bits, builder_.CreateShl(high, builder_.CreateXor(shift, 31)));
        }
        return builder_.CreateTrunc(bits, type_);
    }

    void store(llvm::Value* value) {
        if (bytes_ == quad_bytes) {
            call(WordOperation::store4, index_in(builder_, place_.offset, quad_bytes), value);
        } else if (bytes_ == word_bytes && !may_straddle()) {
            call(is_atomic_ ? WordOperation::atomic_exchange : WordOperation::store, word_at(0), value);
        } else {
            store_part(value);
        }
    }

private:
    [[nodiscard]] bool may_straddle() const { return alignment_ < bytes_; }

    llvm::Value* word_at(std::uint32_t byte) { return index_in(builder_, (place_ + byte).offset, word_bytes); }

    llvm::CallInst* call(WordOperation operation, llvm::Value* index, llvm::ArrayRef<llvm::Value*> values = {}) {
        return create_word_call(builder_, operation, place_.root, index, values);
    }

    llvm::Value* read(llvm::Value* word) {
        if (is_atomic_) return call(WordOperation::atomic_load, word, builder_.getInt32(0));
        llvm::CallInst* load = call(WordOperation::load, word);
        if (is_unchanging_) mark_unchanging(*load);
        return load;
    }

    void store_part(llvm::Value* value) {
        // Frozen, or an undefined value would make the rest of its word so.
        llvm::Value* bits = builder_.CreateZExt(builder_.CreateFreeze(value), builder_.getInt32Ty());
        llvm::Value* mask = builder_.getInt32(~0U >> (32 - bytes_ * 8));
        llvm::Value* shift = alignment_ >= word_bytes ? builder_.getInt32(0) : bits_into_word(builder_, place_.offset);
        const auto write_shifted = [&](std::uint32_t byte, auto shifted) {
            llvm::Value* word = word_at(byte);
            llvm::Value* kept = builder_.CreateNot(shifted(mask));
            write_bits(builder_, place_.root, word, kept, shifted(bits), is_public_);
        };
        write_shifted(0, [&](llvm::Value* whole) { return builder_.CreateShl(whole, shift); });
        if (!may_straddle()) return;
        llvm::Value* rest = builder_.CreateXor(shift, 31);
        write_shifted(bytes_ - 1,
                      [&](llvm::Value* whole) { return builder_.CreateLShr(builder_.CreateLShr(whole, 1), rest); });
    }

    llvm::IRBuilder<> builder_;
    Place place_;
    llvm::Type* type_;
    std::uint32_t bytes_;
    llvm::Align alignment_;
    bool is_public_;
    bool is_unchanging_;
    bool is_atomic_;
};

}  // namespace

void write_bits(llvm::IRBuilderBase& builder, std::uint32_t root, llvm::Value* word, llvm::Value* kept,
                llvm::Value* bits, bool is_contended) {
    if (!is_contended) {
        llvm::Value* rest = builder.CreateAnd(create_word_call(builder, WordOperation::load, root, word), kept);
        create_word_call(builder, WordOperation::store, root, word, builder.CreateOr(rest, bits));
        return;
    }
    // Only the bits that must become 0 are cleared, so that threads which store one value never undo each other.
    create_word_call(builder, WordOperation::atomic_and, root, word, builder.CreateOr(kept, bits));
    create_word_call(builder, WordOperation::atomic_or, root, word, bits);
}

void call_words(llvm::Function& entry, const RootTable& roots) {
    for (llvm::Instruction& access : llvm::make_early_inc_range(llvm::instructions(entry))) {
        if (llvm::isa<llvm::StoreInst>(access)) {
            WordAccess(access, roots).store(access.getOperand(0));
        } else if (llvm::isa<llvm::LoadInst>(access)) {
            access.replaceAllUsesWith(WordAccess(access, roots).load());
        } else {
            continue;
        }
        access.eraseFromParent();
    }
    for (llvm::Instruction& place : llvm::make_early_inc_range(llvm::instructions(entry))) {
        if (place.getType()->isPointerTy()) place.eraseFromParent();
    }
}

}  // namespace lanewise::compiler::wgsl
