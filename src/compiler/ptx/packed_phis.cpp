#include "compiler/ptx/packed_phis.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

namespace lanewise::compiler::ptx {

namespace {

/// Bits of a 32-bit word, from bit `shift` up.
struct Part {
    llvm::Value* word;
    std::uint64_t shift;
};

std::optional<Part> as_part(llvm::Value* value) {
    using namespace llvm::PatternMatch;
    Part part{};
    if (!match(value, m_CombineOr(m_BitCast(m_Trunc(m_Value(part.word))), m_Trunc(m_Value(part.word)))))
        return std::nullopt;
    if (!part.word->getType()->isIntegerTy(32)) return std::nullopt;
    Part shifted{};
    return match(part.word, m_LShr(m_Value(shifted.word), m_ConstantInt(shifted.shift))) ? shifted : part;
}

bool is_blank(const llvm::Value* value) {
    const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
    return constant != nullptr && (constant->isNullValue() || llvm::isa<llvm::UndefValue>(constant));
}

/// For each phi that only ever holds zero or the same bits of some word: where those bits start.
using Shifts = llvm::MapVector<llvm::PHINode*, std::optional<std::uint64_t>>;

/// Brings the shift of `phi` in line with its inputs, and returns false if they disagree or are no parts.
bool settle(llvm::PHINode& phi, Shifts& shifts) {
    std::optional<std::uint64_t>& own = shifts[&phi];
    for (llvm::Value* input : phi.incoming_values()) {
        std::optional<std::uint64_t> shift;
        if (auto* const other = shifts.find(llvm::dyn_cast<llvm::PHINode>(input)); other != shifts.end()) {
            shift = other->second;
        } else if (const std::optional<Part> part = as_part(input)) {
            shift = part->shift;
        } else if (!is_blank(input)) {
            return false;
        }
        if (own && shift && own != shift) return false;
        if (shift) own = shift;
    }
    return true;
}

Shifts find_shifts(llvm::Function& kernel) {
    Shifts shifts;
    for (llvm::BasicBlock& block : kernel) {
        for (llvm::PHINode& phi : block.phis()) {
            const std::uint64_t bits = phi.getType()->getScalarSizeInBits();
            if ((bits == 8 || bits == 16) && !phi.getType()->isVectorTy()) shifts[&phi];
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        llvm::SmallPtrSet<llvm::PHINode*, 16> unfit;
        for (auto& [phi, shift] : shifts) {
            const bool was_known = shift.has_value();
            if (!settle(*phi, shifts)) unfit.insert(phi);
            changed = changed || was_known != shift.has_value();
        }
        shifts.remove_if([&](const auto& entry) { return unfit.contains(entry.first); });
        changed = changed || !unfit.empty();
    }
    return shifts;
}

/// Maps each phi to the first of those that hold parts of the same word. All in a block are taken to do so, until
/// their inputs tell them apart, since phis round a loop depend on themselves.
using Leaders = llvm::DenseMap<llvm::Value*, llvm::Value*>;

/// The word behind `input`, or the leader that stands for it, or null for a blank.
llvm::Value* source_of(llvm::Value* input, const Leaders& leaders) {
    if (llvm::Value* leader = leaders.lookup(input)) return leader;
    return is_blank(input) ? nullptr : as_part(input)->word;
}

Leaders find_leaders(const Shifts& shifts) {
    Leaders leaders;
    for (llvm::PHINode* phi : llvm::make_first_range(shifts)) leaders[phi] = phi->getParent();
    while (true) {
        std::map<std::vector<llvm::Value*>, llvm::Value*> by_inputs;
        Leaders next;
        for (llvm::PHINode* phi : llvm::make_first_range(shifts)) {
            std::vector<llvm::Value*> inputs{leaders[phi]};
            for (const llvm::BasicBlock* before : llvm::predecessors(phi->getParent())) {
                inputs.push_back(source_of(phi->getIncomingValueForBlock(before), leaders));
            }
            next[phi] = by_inputs.try_emplace(std::move(inputs), phi).first->second;
        }
        if (next == leaders) return leaders;
        leaders = std::move(next);
    }
}

}  // namespace

void pack_phis(llvm::Function& kernel) {
    const Shifts shifts = find_shifts(kernel);
    const Leaders leaders = find_leaders(shifts);
    llvm::IRBuilder<> builder(kernel.getContext());
    llvm::MapVector<llvm::Value*, llvm::PHINode*> words;
    for (llvm::PHINode* phi : llvm::make_first_range(shifts)) {
        builder.SetInsertPoint(phi);
        if (leaders.lookup(phi) == phi)
            words[phi] = builder.CreatePHI(builder.getInt32Ty(), phi->getNumIncomingValues());
    }
    for (const auto& [leader, word] : words) {
        const auto* phi = llvm::cast<llvm::PHINode>(leader);
        for (const llvm::Use& input : phi->incoming_values()) {
            llvm::Value* source = source_of(input, leaders);
            if (words.contains(source)) source = words.lookup(source);
            word->addIncoming(source != nullptr ? source : builder.getInt32(0), phi->getIncomingBlock(input));
        }
    }
    for (llvm::PHINode* phi : llvm::make_first_range(shifts)) phi->dropAllReferences();
    for (const auto& [phi, shift] : shifts) {
        // A phi must get one value from each block, however many edges lead from there.
        llvm::DenseMap<llvm::Instruction*, llvm::Value*> parts;
        for (llvm::Use& use : llvm::make_early_inc_range(phi->uses())) {
            auto* place = llvm::cast<llvm::Instruction>(use.getUser());
            if (const auto* later = llvm::dyn_cast<llvm::PHINode>(place))
                place = later->getIncomingBlock(use)->getTerminator();
            llvm::Value*& part = parts[place];
            if (part == nullptr) {
                builder.SetInsertPoint(place);
                part = builder.CreateLShr(words.lookup(leaders.lookup(phi)), shift.value_or(0));
                part = builder.CreateBitCast(
                    builder.CreateTrunc(part, builder.getIntNTy(phi->getType()->getScalarSizeInBits())),
                    phi->getType());
            }
            use.set(part);
        }
        phi->eraseFromParent();
    }
}

}  // namespace lanewise::compiler::ptx
