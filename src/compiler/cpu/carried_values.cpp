#include "compiler/cpu/carried_values.hpp"

#include "compiler/analysis/liveness.hpp"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lanewise::compiler::cpu {

namespace {

using Meetings = llvm::DenseSet<const llvm::BasicBlock*>;
using Crossings = llvm::MapVector<llvm::Instruction*, Meetings>;

/// More instructions than this cost more than the load that they save, even with what an address gains from them.
constexpr std::size_t longest_recipe = 12;

Crossings find_crossings(const Team& team) {
    Crossings crossings;
    for (llvm::BasicBlock& block : *team.function) {
        if (team.meets_at(&block)) continue;
        for (llvm::Instruction& value : block) {
            if (!value.isUsedOutsideOfBlock(&block)) continue;
            for (llvm::BasicBlock* live : blocks_needing(value)) {
                if (team.meets_at(live)) crossings[&value].insert(live);
            }
        }
    }
    return crossings;
}

bool is_cheap(const llvm::Instruction& instruction) {
    if (instruction.getType()->isFPOrFPVectorTy()) return false;
    if (instruction.isIntDivRem()) return llvm::isa<llvm::Constant>(instruction.getOperand(1));
    return llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::GetElementPtrInst, llvm::ICmpInst, llvm::SelectInst>(
        instruction);
}

/// Adds the instructions that compute `value` to `recipe`, operands first. False if they are not few and cheap.
bool find_recipe(const Team& team, const Uniformity& uniformity, llvm::Value* value,
                 llvm::SetVector<llvm::Instruction*>& recipe, std::size_t depth = 0) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr || team.meets_at(instruction->getParent())) return true;
    if (uniformity.holds_for(*instruction) || recipe.contains(instruction)) return true;
    if (depth == longest_recipe || !is_cheap(*instruction)) return false;
    for (llvm::Value* operand : instruction->operands()) {
        if (!find_recipe(team, uniformity, operand, recipe, depth + 1)) return false;
    }
    recipe.insert(instruction);
    return recipe.size() <= longest_recipe;
}

llvm::Instruction* repeat(llvm::ArrayRef<llvm::Instruction*> recipe, llvm::BasicBlock::iterator before) {
    llvm::SmallDenseMap<llvm::Value*, llvm::Instruction*, 16> copies;
    for (llvm::Instruction* step : recipe) {
        llvm::Instruction* copy = step->clone();
        copy->insertBefore(before);
        for (llvm::Use& operand : copy->operands()) {
            if (llvm::Instruction* earlier = copies.lookup(operand.get())) operand.set(earlier);
        }
        copies[step] = copy;
    }
    return copies[recipe.back()];
}

void recompute_cheap_values(const Team& team, const Uniformity& uniformity) {
    // Later values go first, so that their recipes are found before copies of the earlier ones lengthen them.
    Crossings crossings = find_crossings(team);
    for (const auto& [value, meetings] : llvm::reverse(crossings)) {
        llvm::SetVector<llvm::Instruction*> recipe;
        if (!find_recipe(team, uniformity, value, recipe) || recipe.empty()) continue;
        llvm::DenseMap<llvm::BasicBlock*, llvm::Instruction*> copies;
        for (llvm::Use& use : llvm::make_early_inc_range(value->uses())) {
            llvm::BasicBlock* block = block_of(use);
            if (block == value->getParent()) continue;
            llvm::Instruction*& copy = copies[block];
            if (copy == nullptr) copy = repeat(recipe.getArrayRef(), block->getFirstInsertionPt());
            use.set(copy);
        }
    }
}

/// Values that one column holds in turn.
struct Tenants {
    llvm::Type* type = nullptr;  ///< Null for a uniform value.
    Meetings meetings;
    std::vector<std::size_t> values;

    /// Takes over `other`'s values if no meeting needs one of each.
    bool absorb(Tenants& other) {
        if (type == nullptr || type != other.type) return false;
        if (llvm::any_of(other.meetings, [&](const llvm::BasicBlock* block) { return meetings.contains(block); })) {
            return false;
        }
        llvm::set_union(meetings, other.meetings);
        llvm::append_range(values, other.values);
        other = {};
        return true;
    }
};

/// A phi shares with its operands where it can, since that saves a copy. Then each takes the first column that fits.
std::vector<Tenants> share_columns(const Crossings& crossings, const Uniformity& uniformity) {
    std::vector<Tenants> candidates;
    for (const auto& [value, meetings] : crossings) {
        candidates.push_back(
            {uniformity.holds_for(*value) ? nullptr : value->getType(), meetings, {candidates.size()}});
    }
    llvm::IntEqClasses classes(candidates.size());
    for (const auto& [index, crossing] : llvm::enumerate(crossings)) {
        if (!llvm::isa<llvm::PHINode>(crossing.first)) continue;
        for (llvm::Value* operand : crossing.first->operands()) {
            const auto found = crossings.find(llvm::dyn_cast<llvm::Instruction>(operand));
            if (found == crossings.end()) continue;
            const unsigned a = classes.findLeader(index);
            const unsigned b = classes.findLeader(found - crossings.begin());
            if (a != b && candidates[std::min(a, b)].absorb(candidates[std::max(a, b)])) classes.join(a, b);
        }
    }
    std::vector<Tenants> columns;
    for (Tenants& candidate : candidates) {
        if (candidate.type == nullptr) continue;
        if (llvm::none_of(columns, [&](Tenants& column) { return column.absorb(candidate); })) {
            columns.push_back(std::move(candidate));
        }
    }
    return columns;
}

}  // namespace

std::vector<CarriedValue> carry_values(const Team& team, const Uniformity& uniformity) {
    recompute_cheap_values(team, uniformity);
    Crossings crossings = find_crossings(team);
    std::vector<CarriedValue> carried(crossings.size());

    llvm::IRBuilder<> builder(&team.function->getEntryBlock().front());
    for (const Tenants& tenants : share_columns(crossings, uniformity)) {
        llvm::Type* element = tenants.type->isIntegerTy(1) ? builder.getInt8Ty() : tenants.type;
        llvm::AllocaInst* column = builder.CreateAlloca(llvm::ArrayType::get(element, team.size), nullptr, "column");
        for (const std::size_t index : tenants.values) carried[index].column = column;
    }
    for (auto&& [value, crossing] : llvm::zip_equal(carried, crossings)) {
        value.variable = llvm::DemoteRegToStack(*crossing.first);
        value.meetings = std::move(crossing.second);
    }
    return carried;
}

}  // namespace lanewise::compiler::cpu
