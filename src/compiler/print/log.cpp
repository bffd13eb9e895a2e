#include "compiler/print/log.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler {

namespace {

constexpr llvm::Align word_alignment = llvm::Align::Constant<4>();
constexpr llvm::AtomicOrdering relaxed = llvm::AtomicOrdering::Monotonic;

class Appender {
public:
    Appender(llvm::Instruction& call, HiddenArguments& hidden)
        : builder_(&call), log_(hidden.view(builder_, {detail::Supply::log})) {}

    void append(const Line& line, std::uint32_t site) {
        std::vector<Line::Value> values = line.values;
        llvm::Value* size = word(2);
        for (Line::Value& value : values) {
            if (value.text != nullptr) value = measure(value);
            size = builder_.CreateAdd(size, words_in(value));
        }
        cursor_ = reserve(size);
        llvm::Instruction* fits = nullptr;
        llvm::Instruction* overflows = nullptr;
        llvm::SplitBlockAndInsertIfThenElse(
            builder_.CreateICmpULE(builder_.CreateAdd(cursor_, size), word(detail::log_words)),
            builder_.GetInsertPoint(), &fits, &overflows);
        builder_.SetInsertPoint(overflows);
        drop();

        builder_.SetInsertPoint(fits);
        llvm::Value* arguments = fits->getFunction()->getArg(0);
        put(builder_.CreateLoad(builder_.getInt32Ty(), field(arguments, offsetof(detail::LaunchHeader, image_tag))));
        put(word(site));
        for (const Line::Value& value : values) {
            put(builder_.CreateTrunc(value.bits, builder_.getInt32Ty()));
            if (value.text != nullptr) put_text(value);
            if (is_wide(value)) put(builder_.CreateTrunc(builder_.CreateLShr(value.bits, 32), builder_.getInt32Ty()));
        }
    }

private:
    static bool is_wide(const Line::Value& value) { return value.bits->getType()->isIntegerTy(64); }
    llvm::Value* word(std::uint32_t value) { return builder_.getInt32(value); }
    llvm::Value* field(llvm::Value* base, std::size_t offset) {
        return builder_.CreateInBoundsPtrAdd(base, builder_.getInt64(offset));
    }
    llvm::Value* element(llvm::Type* type, llvm::Value* first, llvm::Value* index) {
        return builder_.CreateInBoundsGEP(type, first, builder_.CreateZExt(index, builder_.getInt64Ty()));
    }
    llvm::Value* letter_of(const Line::Value& value, llvm::Value* index) {
        return builder_.CreateLoad(builder_.getInt8Ty(), element(builder_.getInt8Ty(), value.text, index));
    }
    llvm::Value* words_for_bytes(llvm::Value* bytes) {
        return builder_.CreateLShr(builder_.CreateAdd(bytes, word(3)), 2);
    }
    llvm::Value* words_in(const Line::Value& value) {
        if (value.text == nullptr) return word(is_wide(value) ? 2 : 1);
        return builder_.CreateAdd(words_for_bytes(value.bits), word(1));
    }
    llvm::Value* count(std::size_t offset, llvm::Value* amount) {
        return builder_.CreateAtomicRMW(llvm::AtomicRMWInst::Add, field(log_, offset), amount, word_alignment, relaxed);
    }

    /// Runs `body()` where `condition` holds, and carries on after it.
    void when(llvm::Value* condition, llvm::function_ref<void()> body) {
        llvm::Instruction* next = &*builder_.GetInsertPoint();
        builder_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(condition, next->getIterator(), false));
        body();
        builder_.SetInsertPoint(next);
    }

    /// Runs `step(index)` for the indices below `end`, until it gives false. Returns the index that it stopped at.
    llvm::Value* repeat(llvm::Value* end, llvm::function_ref<llvm::Value*(llvm::Value*)> step) {
        llvm::Instruction* next = &*builder_.GetInsertPoint();
        llvm::BasicBlock* before = next->getParent();
        llvm::BasicBlock* after = before->splitBasicBlock(next);
        auto* test = llvm::BasicBlock::Create(next->getContext(), "letters", before->getParent(), after);
        auto* body = llvm::BasicBlock::Create(next->getContext(), "letter", before->getParent(), after);
        before->getTerminator()->setSuccessor(0, test);
        builder_.SetInsertPoint(test);
        llvm::PHINode* index = builder_.CreatePHI(builder_.getInt32Ty(), 2);
        builder_.CreateCondBr(builder_.CreateICmpULT(index, end), body, after);
        builder_.SetInsertPoint(body);
        index->addIncoming(word(0), before);
        index->addIncoming(builder_.CreateAdd(index, word(1)), body);
        builder_.CreateCondBr(step(index), test, after);
        builder_.SetInsertPoint(next);
        return index;
    }

    /// The text with its exact length. A null pointer is an empty text.
    Line::Value measure(const Line::Value& value) {
        llvm::Value* most =
            builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, value.bits, word(detail::max_printed_text_bytes));
        most = builder_.CreateSelect(builder_.CreateIsNull(value.text), word(0), most);
        return {repeat(most, [&](llvm::Value* index) { return builder_.CreateIsNotNull(letter_of(value, index)); }),
                value.text};
    }

    /// A full log is left alone, or its count would wrap at last, and lines would go over the first ones.
    llvm::Value* reserve(llvm::Value* size) {
        constexpr std::size_t used = offsetof(detail::LogHeader, used_words);
        llvm::LoadInst* seen = builder_.CreateAlignedLoad(builder_.getInt32Ty(), field(log_, used), word_alignment);
        seen->setAtomic(relaxed);
        return count(used, builder_.CreateSelect(builder_.CreateICmpULT(seen, word(detail::log_words)), size, word(0)));
    }

    void drop() {
        when(builder_.CreateICmpULT(cursor_, word(detail::log_words)), [&] { store(cursor_, word(0)); });
        llvm::Value* low = count(offsetof(detail::LogHeader, dropped_low), word(1));
        when(builder_.CreateICmpEQ(low, word(~0U)), [&] { count(offsetof(detail::LogHeader, dropped_high), word(1)); });
    }

    void store(llvm::Value* index, llvm::Value* value) {
        builder_.CreateStore(value, element(builder_.getInt32Ty(), field(log_, sizeof(detail::LogHeader)), index));
    }

    void put(llvm::Value* value) {
        store(cursor_, value);
        cursor_ = builder_.CreateAdd(cursor_, word(1));
    }

    /// In whole words, since a narrower store is a loop of atomics on WebGPU.
    void put_text(const Line::Value& value) {
        llvm::Value* words = words_for_bytes(value.bits);
        llvm::Value* last = builder_.CreateSub(value.bits, word(1));
        repeat(words, [&](llvm::Value* index) {
            llvm::Value* packed = word(0);
            for (std::uint32_t part = 0; part < 4; ++part) {
                llvm::Value* at = builder_.CreateOr(builder_.CreateShl(index, 2), part);
                llvm::Value* letter = letter_of(value, builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, at, last));
                packed = builder_.CreateOr(
                    packed, builder_.CreateShl(builder_.CreateZExt(letter, packed->getType()), 8UL * part));
            }
            store(builder_.CreateAdd(cursor_, index), packed);
            return builder_.getTrue();
        });
        cursor_ = builder_.CreateAdd(cursor_, words);
    }

    llvm::IRBuilder<> builder_;
    llvm::Value* log_;
    llvm::Value* cursor_ = nullptr;  ///< In words, after the header.
};

}  // namespace

void append_to_log(llvm::Instruction& call, const Line& line, HiddenArguments& hidden) {
    const auto number = static_cast<std::size_t>(llvm::find(hidden.prints, line.site) - hidden.prints.begin());
    if (number == hidden.prints.size()) hidden.prints.push_back(line.site);
    Appender(call, hidden).append(line, number + 1);
}

}  // namespace lanewise::compiler
