#include "compiler/placeholder.hpp"
#include "compiler/wgsl/numbers/rewrite.hpp"
#include "compiler/wgsl/numbers/steps.hpp"
#include "compiler/wgsl/refusal.hpp"
#include "message/message.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace lanewise::compiler::wgsl {

namespace {

using llvm::CmpInst;
using llvm::Instruction;
using llvm::Value;

unsigned bits_in(const Value* value) { return value->getType()->getScalarSizeInBits(); }
unsigned words_for(unsigned bits) { return (bits + 31) / 32; }
/// The bits of the last word that lie beyond the value.
unsigned padding_for(unsigned bits) { return -bits % 32; }

/// WGSL's `bool` has logic alone.
bool computes_with_truths(const Instruction& instruction) {
    if (llvm::isa<llvm::ZExtInst>(instruction) || instruction.isBitwiseLogicOp()) return false;
    if (llvm::isa<llvm::ICmpInst>(instruction)) return bits_in(instruction.getOperand(0)) == 1;
    return (instruction.isBinaryOp() || instruction.isCast()) &&
           (bits_in(&instruction) == 1 || bits_in(instruction.getOperand(0)) == 1);
}

class WordSplitter final : public Splitter {
public:
    using Splitter::Splitter;

private:
    bool is_split(llvm::Type* type) const override {
        return (type->isIntegerTy() || type->isFloatingPointTy()) && !type->isIntegerTy(1) &&
               type->getScalarSizeInBits() != 32;
    }

    bool needs_rewriting(const Instruction& instruction) const override {
        return Splitter::needs_rewriting(instruction) || computes_with_truths(instruction);
    }

    Parts split_constant(llvm::Constant& constant) override {
        llvm::APInt bits(bits_in(&constant), 0);
        if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) bits = integer->getValue();
        if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) bits = real->getValue().bitcastToAPInt();
        bits = bits.zext(32 * words_for(bits.getBitWidth()));
        Parts words;
        for (unsigned at = 0; at < bits.getBitWidth(); at += 32)
            words.push_back(builder_.getInt(bits.extractBits(32, at)));
        return words;
    }

    Value* word(std::uint32_t number) { return builder_.getInt32(number); }
    Value* as_word(Value* truth) { return builder_.CreateZExt(truth, builder_.getInt32Ty()); }

    /// Lowest first.
    Parts words_of(Value* value) {
        return is_split(value->getType()) ? parts_of(value) : Parts{as_word(builder_.bits_of(value))};
    }

    /// With copies of the sign in the padding.
    Parts signed_words_of(Value* value) {
        namespace patterns = llvm::PatternMatch;
        Parts words = words_of(value);
        const unsigned padding = padding_for(bits_in(value));
        Value* top = words.back();
        // The shift makes a mask needless.
        if (Value* unmasked = nullptr; patterns::match(
                top, patterns::m_And(patterns::m_Value(unmasked), patterns::m_SpecificInt(~0U >> padding)))) {
            top = unmasked;
        }
        words.back() = builder_.CreateAShr(builder_.CreateShl(top, padding), padding);
        return words;
    }

    std::optional<Parts> split(Instruction& instruction) override {
        if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) return switch_on_word(*choice);
        std::optional<Parts> words = compute(instruction);
        if (!words) return std::nullopt;
        const unsigned bits = bits_in(&instruction);
        if (words->front()->getType() == instruction.getType()) return Parts{words->front()};
        words->resize(words_for(bits), word(0));
        words->back() = builder_.CreateAnd(words->back(), ~0U >> padding_for(bits));
        if (bits == 1) return Parts{builder_.CreateIsNotNull(words->front())};
        if (bits == 32) return Parts{builder_.CreateBitCast(words->front(), instruction.getType())};
        if (bits > 32 && instruction.getType()->isIntegerTy()) {
            const unsigned active =
                llvm::computeKnownBits(&instruction, instruction.getDataLayout()).countMaxActiveBits();
            std::fill(words->begin() + words_for(active), words->end(), word(0));
        }
        return words;
    }

    /// The result itself, or its words: as many as it has or more, with anything in the padding; or fewer.
    std::optional<Parts> compute(Instruction& instruction) {
        if (placeholder_of(instruction) == Placeholder::ballot) return ballot(instruction.getOperand(0));
        if (llvm::isa<llvm::CallInst>(instruction)) return std::nullopt;
        Value* first = instruction.getOperand(0);
        const auto operand = [&](unsigned index) { return words_of(instruction.getOperand(index)); };
        llvm::Type* type = instruction.getType();
        switch (const unsigned opcode = instruction.getOpcode()) {
            case Instruction::BitCast:
            case Instruction::Trunc:
            case Instruction::ZExt: return operand(0);
            case Instruction::SExt: {
                Parts words = signed_words_of(first);
                words.resize(words_for(bits_in(&instruction)), builder_.CreateAShr(words.back(), 31));
                return words;
            }
            case Instruction::UIToFP: return Parts{builder_.CreateUIToFP(operand(0)[0], type)};
            case Instruction::SIToFP: return Parts{builder_.CreateSIToFP(signed_words_of(first)[0], type)};
            case Instruction::FPToUI:
            case Instruction::FPToSI: return Parts{builder_.CreateFPToSI(first, builder_.getInt32Ty())};
            case Instruction::Select: return select(first, operand(1), operand(2));
            case Instruction::ICmp: return Parts{compare(llvm::cast<llvm::ICmpInst>(instruction))};
            case Instruction::Add: return add(operand(0), operand(1));
            case Instruction::Sub: return subtract(operand(0), operand(1));
            case Instruction::Mul: return multiply(operand(0), operand(1));
            case Instruction::Shl:
            case Instruction::LShr:
            case Instruction::AShr: return shift(instruction);
            case Instruction::SDiv:
            case Instruction::SRem:
                return each(opcode, signed_words_of(first), signed_words_of(instruction.getOperand(1)));
            case Instruction::UDiv:
            case Instruction::URem:
            case Instruction::And:
            case Instruction::Or:
            case Instruction::Xor: return each(opcode, operand(0), operand(1));
            default: return std::nullopt;
        }
    }

    /// A subgroup has at most 32 lanes.
    Parts ballot(Value* vote) {
        llvm::CallInst* call = builder_.pure_call("wgsl.ballot", builder_.getInt32Ty(), vote);
        call->getCalledFunction()->setConvergent();
        return {call};
    }

    Parts each(unsigned opcode, Parts left, const Parts& right) {
        for (auto [a, b] : llvm::zip(left, right)) a = builder_.CreateNAryOp(opcode, {a, b});
        return left;
    }

    Parts select(Value* condition, Parts left, const Parts& right) {
        for (auto [a, b] : llvm::zip(left, right)) a = builder_.CreateSelect(condition, a, b);
        return left;
    }

    Parts add(Parts left, const Parts& right) {
        Value* carry = word(0);
        for (auto [a, b] : llvm::zip(left, right)) {
            Value* sum = builder_.CreateAdd(a, b);
            a = builder_.CreateAdd(sum, carry);
            carry = as_word(builder_.CreateOr(builder_.CreateICmpULT(sum, b), builder_.CreateICmpULT(a, carry)));
        }
        return left;
    }

    Parts subtract(Parts left, const Parts& right) {
        Value* borrow = word(0);
        for (auto [a, b] : llvm::zip(left, right)) {
            Value* difference = builder_.CreateSub(a, b);
            Value* wraps = builder_.CreateOr(builder_.CreateICmpULT(a, b), builder_.CreateICmpULT(difference, borrow));
            a = builder_.CreateSub(difference, borrow);
            borrow = as_word(wraps);
        }
        return left;
    }

    /// The upper word of a product, from the products of 16-bit halves. None of these sums overflows.
    Value* multiply_high(Value* a, Value* b) {
        const auto low = [&](Value* value) { return builder_.CreateAnd(value, 0xFFFF); };
        const auto high = [&](Value* value) { return builder_.CreateLShr(value, 16); };
        const auto product_plus = [&](Value* x, Value* y, Value* z) {
            return builder_.CreateAdd(builder_.CreateMul(x, y), z);
        };
        Value* first = product_plus(high(a), low(b), high(builder_.CreateMul(low(a), low(b))));
        Value* second = product_plus(low(a), high(b), low(first));
        return builder_.CreateAdd(product_plus(high(a), high(b), high(first)), high(second));
    }

    Parts multiply(const Parts& left, const Parts& right) {
        const std::size_t count = left.size();
        Parts sum(count, word(0));
        for (std::size_t row = 0; row < count; ++row) {
            Parts lows(count, word(0));
            Parts highs(count, word(0));
            for (std::size_t at = row; at < count; ++at) {
                lows[at] = builder_.CreateMul(left[at - row], right[row]);
                if (at + 1 < count) highs[at + 1] = multiply_high(left[at - row], right[row]);
            }
            sum = add(add(sum, lows), highs);
        }
        return sum;
    }

    /// By `32 - amount`, which may be more than one shift can take.
    Value* shift_by_complement(unsigned opcode, Value* value, Value* amount) {
        if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(amount)) {
            return known->isZero() ? word(0) : builder_.CreateNAryOp(opcode, {value, word(32 - known->getZExtValue())});
        }
        return builder_.CreateNAryOp(opcode,
                                     {builder_.CreateNAryOp(opcode, {value, word(1)}), builder_.CreateXor(amount, 31)});
    }

    /// By whole words, a power of two at a time, and then by the bits that remain.
    Parts shift(const Instruction& instruction) {
        const bool is_left = instruction.getOpcode() == Instruction::Shl;
        const bool is_signed = instruction.getOpcode() == Instruction::AShr;
        Parts words = is_signed ? signed_words_of(instruction.getOperand(0)) : words_of(instruction.getOperand(0));
        Value* amount = words_of(instruction.getOperand(1))[0];
        Value* fill = is_signed ? builder_.CreateAShr(words.back(), 31) : word(0);
        // From here on, bits move towards the front.
        if (is_left) std::ranges::reverse(words);
        for (std::size_t step = 1; step < words.size(); step *= 2) {
            Parts moved(llvm::drop_begin(words, step));
            moved.resize(words.size(), fill);
            words = select(builder_.CreateIsNotNull(builder_.CreateAnd(amount, 32 * step)), moved, words);
        }
        Value* rest = builder_.CreateAnd(amount, 31);
        const unsigned forwards = is_left ? Instruction::Shl : Instruction::LShr;
        const unsigned backwards = is_left ? Instruction::LShr : Instruction::Shl;
        for (std::size_t at = 0; at + 1 < words.size(); ++at) {
            Value* entering = shift_by_complement(backwards, words[at + 1], rest);
            words[at] = builder_.CreateOr(builder_.CreateNAryOp(forwards, {words[at], rest}), entering);
        }
        words.back() = builder_.CreateNAryOp(instruction.getOpcode(), {words.back(), rest});
        if (is_left) std::ranges::reverse(words);
        return words;
    }

    Value* are_equal(const Parts& left, const Parts& right) {
        Value* equal = builder_.getTrue();
        for (const auto [a, b] : llvm::zip(left, right)) equal = builder_.CreateAnd(builder_.CreateICmpEQ(a, b), equal);
        return equal;
    }

    /// The highest word that differs decides.
    Value* compare(const llvm::ICmpInst& comparison) {
        const auto side = [&](unsigned index) {
            Value* value = comparison.getOperand(index);
            return comparison.isSigned() ? signed_words_of(value) : words_of(value);
        };
        const Parts left = side(0);
        const Parts right = side(1);
        const CmpInst::Predicate predicate = comparison.getPredicate();
        if (left.size() == 1) return builder_.CreateICmp(predicate, left[0], right[0]);
        if (predicate == CmpInst::ICMP_EQ) return are_equal(left, right);
        if (predicate == CmpInst::ICMP_NE) return builder_.CreateNot(are_equal(left, right));
        Value* result = builder_.CreateICmp(comparison.getUnsignedPredicate(), left[0], right[0]);
        for (std::size_t at = 1; at < left.size(); ++at) {
            const CmpInst::Predicate order = at + 1 == left.size() ? predicate : comparison.getUnsignedPredicate();
            result = builder_.CreateOr(builder_.CreateICmp(CmpInst::getStrictPredicate(order), left[at], right[at]),
                                       builder_.CreateAnd(builder_.CreateICmpEQ(left[at], right[at]), result));
        }
        return result;
    }

    /// A value of several words gives way to the number of its case.
    Parts switch_on_word(llvm::SwitchInst& choice) {
        const Parts words = words_of(choice.getCondition());
        Value* condition = words.size() == 1 ? words[0] : word(choice.getNumCases());
        for (const auto& branch : choice.cases()) {
            const Parts expected = words_of(branch.getCaseValue());
            Value* label = words.size() == 1 ? expected[0] : word(branch.getCaseIndex());
            if (words.size() > 1) condition = builder_.CreateSelect(are_equal(words, expected), label, condition);
            branch.setValue(llvm::cast<llvm::ConstantInt>(label));
        }
        choice.setCondition(condition);
        keep(choice);
        return {};
    }
};

}  // namespace

Result<void> split_into_words(llvm::Function& kernel) {
    const Instruction* unknown = WordSplitter(kernel).run();
    if (unknown == nullptr) return {};
    const auto* call = llvm::dyn_cast<llvm::CallInst>(unknown);
    return refuse(*unknown,
                  text("WebGPU has nothing like '{}'",
                       call != nullptr ? call->getCalledOperand()->getName().str() : unknown->getOpcodeName()));
}

}  // namespace lanewise::compiler::wgsl
