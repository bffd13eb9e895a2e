#include "compiler/ptx/wide_accesses.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace lanewise::compiler::ptx {

namespace {

constexpr std::int64_t word_bytes = 4;
constexpr std::int64_t widest_access = 16;

struct Access {
    llvm::Instruction* instruction;
    llvm::Value* base;
    std::int64_t offset;
    std::int64_t bytes;
};

/// Of one base and in program order, with nothing between them that they may not cross.
using Accesses = llvm::SmallVector<Access, 8>;
using Words = llvm::SmallVector<llvm::Value*, 4>;

/// Nothing for what cannot be a part: the thread's own memory is left to SROA, and a pointer would lose its
/// address space in a word.
std::optional<Access> as_part(llvm::Instruction& access) {
    llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
    if (address == nullptr || access.isVolatile() || access.isAtomic()) return std::nullopt;
    if (llvm::isa<llvm::AllocaInst, llvm::Argument>(llvm::getUnderlyingObject(address))) return std::nullopt;
    const std::uint64_t bits = llvm::getLoadStoreType(&access)->getPrimitiveSizeInBits().getFixedValue();
    if (bits < 8 || !llvm::isPowerOf2_64(bits) || llvm::getLoadStoreAlignment(&access).value() < bits / 8)
        return std::nullopt;
    std::int64_t offset = 0;
    llvm::Value* base = llvm::GetPointerBaseWithConstantOffset(address, offset, access.getDataLayout());
    return Access{&access, base, offset, static_cast<std::int64_t>(bits / 8)};
}

/// Calls `merge(parts, first, bytes)` for each aligned span that holds several accesses.
template <class Merge>
void for_each_span(Accesses accesses, Merge merge) {
    Accesses starts = accesses;
    llvm::stable_sort(starts, [](const Access& a, const Access& b) { return a.offset < b.offset; });
    for (const Access& first : starts) {
        if (llvm::none_of(accesses, [&](const Access& left) { return left.instruction == first.instruction; }))
            continue;
        const auto room = std::min<std::int64_t>(llvm::getLoadStoreAlignment(first.instruction).value(), widest_access);
        const auto is_inside = [&](const Access& part) {
            const std::int64_t position = part.offset - first.offset;
            return position >= 0 && position + part.bytes <= room && position % part.bytes == 0;
        };
        const Accesses parts(llvm::make_filter_range(accesses, is_inside));
        std::int64_t end = 0;
        for (const Access& part : parts) end = std::max(end, part.offset - first.offset + part.bytes);
        const auto bytes = static_cast<std::int64_t>(llvm::PowerOf2Ceil(end));
        if (parts.size() > 1 && bytes >= word_bytes && merge(parts, first.offset, bytes))
            llvm::erase_if(accesses, is_inside);
    }
}

/// The address `distance` bytes before that of `access`.
llvm::Value* address_before(llvm::IRBuilder<>& builder, const Access& access, std::int64_t distance) {
    llvm::Value* address = llvm::getLoadStorePointerOperand(access.instruction);
    return distance == 0 ? address : builder.CreatePtrAdd(address, builder.getInt64(-distance));
}

llvm::Value* take_part(llvm::IRBuilder<>& builder, const Words& words, std::int64_t position, llvm::Type* type) {
    const std::uint64_t bits = type->getPrimitiveSizeInBits();
    llvm::Value* part = words[position / word_bytes];
    if (bits < 32) {
        part = builder.CreateTrunc(builder.CreateLShr(part, position % word_bytes * 8), builder.getIntNTy(bits));
    } else if (bits > 32) {
        part = llvm::PoisonValue::get(llvm::FixedVectorType::get(builder.getInt32Ty(), bits / 32));
        for (std::uint64_t i = 0; i < bits / 32; ++i)
            part = builder.CreateInsertElement(part, words[position / word_bytes + i], i);
    }
    return builder.CreateBitCast(part, type);
}

Words split_into_words(llvm::IRBuilder<>& builder, llvm::Value* vector) {
    Words words;
    for (std::uint64_t i = 0; i < llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements(); ++i) {
        words.push_back(builder.CreateExtractElement(vector, i));
    }
    return words;
}

/// The phi that gives zero where `load` is skipped, if that is its only use.
llvm::PHINode* guard_of(llvm::Instruction& load) {
    auto* phi = load.hasOneUse() ? llvm::dyn_cast<llvm::PHINode>(load.user_back()) : nullptr;
    if (phi == nullptr || phi->getNumIncomingValues() != 2 ||
        phi->getParent() != load.getParent()->getSingleSuccessor())
        return nullptr;
    const auto* otherwise =
        llvm::dyn_cast<llvm::Constant>(phi->getIncomingValue(phi->getIncomingBlock(0) == load.getParent() ? 1 : 0));
    return otherwise != nullptr && otherwise->isNullValue() ? phi : nullptr;
}

/// The bytes that nobody asked for are in the same aligned span as those that were, so reading them cannot trap.
bool merge_loads(const Accesses& parts, std::int64_t first, std::int64_t bytes) {
    llvm::IRBuilder<> builder(parts.front().instruction);
    llvm::Type* type = llvm::FixedVectorType::get(builder.getInt32Ty(), bytes / word_bytes);
    llvm::LoadInst* load = builder.CreateAlignedLoad(
        type, address_before(builder, parts.front(), parts.front().offset - first), llvm::Align(bytes));
    load->copyMetadata(*parts.front().instruction, {llvm::LLVMContext::MD_invariant_load});

    llvm::Value* whole = load;
    const bool guarded = llvm::all_of(parts, [](const Access& part) { return guard_of(*part.instruction) != nullptr; });
    if (guarded) {
        llvm::BasicBlock* after = load->getParent()->getSingleSuccessor();
        builder.SetInsertPoint(after->getFirstNonPHIIt());
        llvm::PHINode* phi = builder.CreatePHI(type, 2);
        for (llvm::BasicBlock* before : llvm::predecessors(after)) {
            phi->addIncoming(before == load->getParent() ? whole : llvm::Constant::getNullValue(type), before);
        }
        whole = phi;
    }
    const Words words = split_into_words(builder, whole);
    for (const Access& part : parts) {
        llvm::Instruction* old = guarded ? guard_of(*part.instruction) : part.instruction;
        old->replaceAllUsesWith(take_part(builder, words, part.offset - first, old->getType()));
        if (guarded) old->eraseFromParent();
    }
    for (const Access& part : parts) part.instruction->eraseFromParent();
    return true;
}

/// `parts` do not overlap.
bool merge_stores(const Accesses& parts, std::int64_t first, std::int64_t bytes) {
    std::int64_t filled = 0;
    for (const Access& part : parts) filled += part.bytes;
    const auto size_of = [](const Access& part) {
        return llvm::getLoadStoreType(part.instruction)->getScalarSizeInBits();
    };
    if (filled != bytes || llvm::all_equal(llvm::map_range(parts, size_of))) return false;

    llvm::IRBuilder<> builder(parts.back().instruction);
    llvm::Type* word = builder.getInt32Ty();
    Words words(bytes / word_bytes, builder.getInt32(0));
    for (const Access& part : parts) {
        // What the bytes of a struct's padding hold must not poison the fields that share their word.
        llvm::Value* value = builder.CreateFreeze(part.instruction->getOperand(0));
        const std::int64_t position = part.offset - first;
        if (part.bytes < word_bytes) {
            value = builder.CreateZExt(builder.CreateBitCast(value, builder.getIntNTy(part.bytes * 8)), word);
            llvm::Value*& shared = words[position / word_bytes];
            shared = builder.CreateOr(builder.CreateShl(value, position % word_bytes * 8), shared);
        } else {
            value = builder.CreateBitCast(value, llvm::FixedVectorType::get(word, part.bytes / word_bytes));
            llvm::copy(split_into_words(builder, value), words.begin() + position / word_bytes);
        }
    }
    llvm::Value* whole = llvm::PoisonValue::get(llvm::FixedVectorType::get(word, words.size()));
    for (std::uint64_t i = 0; i < words.size(); ++i) whole = builder.CreateInsertElement(whole, words[i], i);
    builder.CreateAlignedStore(whole, address_before(builder, parts.back(), parts.back().offset - first),
                               llvm::Align(bytes));
    for (const Access& part : parts) part.instruction->eraseFromParent();
    return true;
}

bool overlaps(const Accesses& accesses, const Access& next) {
    return llvm::any_of(accesses, [&](const Access& earlier) {
        return earlier.offset < next.offset + next.bytes && next.offset < earlier.offset + earlier.bytes;
    });
}

}  // namespace

void widen_loads(llvm::Function& kernel) {
    std::vector<Accesses> runs;
    for (llvm::BasicBlock& block : kernel) {
        llvm::MapVector<llvm::Value*, Accesses> parts;
        for (llvm::Instruction& instruction : block) {
            if (instruction.mayHaveSideEffects() || instruction.isTerminator()) {
                for (auto& [base, run] : parts.takeVector()) runs.push_back(std::move(run));
            } else if (const std::optional<Access> load = as_part(instruction)) {
                parts[load->base].push_back(*load);
            }
        }
    }
    for (const Accesses& run : runs) for_each_span(run, merge_loads);
}

void widen_stores(llvm::Function& kernel) {
    std::vector<Accesses> runs;
    for (llvm::BasicBlock& block : kernel) {
        bool continues = false;
        for (llvm::Instruction& instruction : block) {
            if (!instruction.mayReadOrWriteMemory() && !instruction.mayHaveSideEffects()) continue;
            const std::optional<Access> store =
                llvm::isa<llvm::StoreInst>(instruction) ? as_part(instruction) : std::nullopt;
            if (store) {
                if (!continues || runs.back().front().base != store->base || overlaps(runs.back(), *store))
                    runs.emplace_back();
                runs.back().push_back(*store);
            }
            continues = store.has_value();
        }
    }
    for (const Accesses& run : runs) for_each_span(run, merge_stores);
}

}  // namespace lanewise::compiler::ptx
