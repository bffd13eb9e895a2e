// Names, folding and literals. Instructions are in instructions.cpp.

#include "compiler/wgsl/print/values.hpp"

#include "compiler/placeholder.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace lanewise::compiler::wgsl {

namespace {

/// Instructions in one expression: about as many as fit on a line.
constexpr unsigned largest_expression = 6;

bool is_built_in_value(const llvm::Instruction& instruction) {
    const std::optional<Placeholder> placeholder = placeholder_of(instruction);
    return placeholder == Placeholder::local_id || placeholder == Placeholder::group_id ||
           placeholder == Placeholder::subgroup_size;
}

/// The instruction of the same block that evaluates the value's one use. A phi's operand is read by the terminator.
const llvm::Instruction* only_reader(const llvm::Instruction& instruction) {
    if (!instruction.hasOneUse()) return nullptr;
    const llvm::Use& use = *instruction.use_begin();
    const auto* reader = llvm::cast<llvm::Instruction>(use.getUser());
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(reader)) reader = phi->getIncomingBlock(use)->getTerminator();
    return reader->getParent() == instruction.getParent() ? reader : nullptr;
}

/// Whether the reader's text may hold its operand more than once.
bool repeats(const llvm::Instruction& reader, const llvm::Instruction& operand) {
    if (llvm::isa<llvm::InsertElementInst>(reader)) {
        return operand.getType()->isVectorTy() && !llvm::isa<llvm::InsertElementInst>(operand);
    }
    const auto* compare = llvm::dyn_cast<llvm::FCmpInst>(&reader);
    return compare != nullptr &&
           (compare->getPredicate() == llvm::CmpInst::FCMP_ONE || compare->getPredicate() == llvm::CmpInst::FCMP_UEQ);
}

template <class Number>
std::string shortest_digits(Number value) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

/// Browsers read a literal as a double first, and refuse one that is then beyond the largest float.
Expression float_literal(float value) {
    std::string digits = shortest_digits(value);
    double parsed = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), parsed);
    if (std::abs(parsed) > std::numeric_limits<float>::max() || static_cast<float>(parsed) != value) {
        digits = shortest_digits(static_cast<double>(value));
    }
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
    return {digits + "f", value < 0 ? Expression::Form::unary : Expression::Form::primary};
}

}  // namespace

Values::Values(const llvm::Function& function, Declarations& declarations) : declarations_(declarations) {
    for (const llvm::BasicBlock& block : function) choose_folded(block);
}

/// Folding moves an instruction down to the statement that reads it, which a load may do only where nothing is written.
void Values::choose_folded(const llvm::BasicBlock& block) {
    struct Tree {
        unsigned size = 1;
        std::optional<unsigned> writes_before_load;  ///< For the earliest load in it.
    };
    llvm::DenseMap<const llvm::Value*, Tree> foldable;
    unsigned writes = 0;
    for (const llvm::Instruction& instruction : llvm::make_range(block.getFirstNonPHIIt(), block.end())) {
        if (is_built_in_value(instruction)) {
            folded_.insert(&instruction);
            continue;
        }
        Tree tree;
        const auto fold = [&](const llvm::Value* operand) {
            const auto part = foldable.find(operand);
            if (part == foldable.end() || part->second.writes_before_load.value_or(writes) != writes) return;
            const bool continues_vector = llvm::isa<llvm::InsertElementInst>(operand);
            if (!continues_vector && !instruction.isTerminator() &&
                tree.size + part->second.size > largest_expression) {
                return;
            }
            folded_.insert(operand);
            tree.size += part->second.size;
            if (part->second.writes_before_load) tree.writes_before_load = writes;
        };
        for (const llvm::Value* operand : instruction.operand_values()) fold(operand);
        if (instruction.isTerminator()) {
            for (const llvm::BasicBlock* next : llvm::successors(&block)) {
                for (const llvm::PHINode& phi : next->phis()) fold(phi.getIncomingValueForBlock(&block));
            }
        }

        const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (instruction.mayHaveSideEffects() || (call != nullptr && call->isConvergent())) {
            ++writes;
            continue;
        }
        if (instruction.mayReadFromMemory()) tree.writes_before_load = writes;
        if (llvm::isa<llvm::InsertElementInst, llvm::ExtractElementInst>(instruction)) --tree.size;
        const llvm::Instruction* reader = only_reader(instruction);
        if (reader != nullptr && !repeats(*reader, instruction)) foldable[&instruction] = tree;
    }
}

void Values::for_each_name(const llvm::Value& value, llvm::function_ref<void(const llvm::Value&)> visit) const {
    if (llvm::isa<llvm::Constant>(value)) return;
    if (!is_folded(value)) return visit(value);
    for (const llvm::Value* part : llvm::cast<llvm::Instruction>(value).operand_values()) for_each_name(*part, visit);
}

std::string Values::name_of(const llvm::Value& value) {
    std::string& name = names_[&value];
    if (name.empty()) name = fresh_name(value.getName());
    return name;
}

Expression Values::use_of(const llvm::Value& value) {
    if (const auto* constant = llvm::dyn_cast<llvm::Constant>(&value)) return literal(*constant);
    return is_folded(value) ? definition_of(llvm::cast<llvm::Instruction>(value)) : Expression{name_of(value)};
}

Expression Values::negation_of(const llvm::Value& condition) {
    const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&condition);
    if (compare != nullptr && is_folded(*compare)) return comparison(*compare, compare->getInversePredicate());
    return unary("!", use_of(condition));
}

/// Anything undefined is zero.
Expression Values::literal(const llvm::Constant& constant) {
    const llvm::Type& type = *constant.getType();
    if (type.isIntegerTy(1)) return {constant.isOneValue() ? "true" : "false"};
    if (type.isVectorTy()) {
        if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) return {"vec4u()"};
        return call("vec4u", {lane_of(constant, 0), lane_of(constant, 1), lane_of(constant, 2), lane_of(constant, 3)});
    }
    if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) return word(integer->getLimitedValue());
    const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant);
    if (real == nullptr || !type.isFloatTy()) return {type.isFloatTy() ? "0.0f" : "0u"};
    const llvm::APFloat& value = real->getValue();
    return value.isNormal() || value.isPosZero() ? float_literal(value.convertToFloat()) : hidden(constant);
}

/// The constant, as a value that WGSL will not compute with until the kernel runs.
Expression Values::hidden(const llvm::Constant& constant) {
    if (constant.getType()->isIntegerTy(32)) return declarations_.use(Helper::at_run_time, literal(constant));
    if (!constant.getType()->isFloatTy()) return literal(constant);
    const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant);
    const std::uint64_t bits = real != nullptr ? real->getValue().bitcastToAPInt().getZExtValue() : 0;
    return call("bitcast<f32>", declarations_.use(Helper::at_run_time, word(bits)));
}

Expression Values::lane_of(const llvm::Value& vector, std::uint64_t lane) {
    if (const auto* constant = llvm::dyn_cast<llvm::Constant>(&vector)) {
        return literal(*constant->getAggregateElement(static_cast<unsigned>(lane % 4)));
    }
    const auto* insertion = llvm::dyn_cast<llvm::InsertElementInst>(&vector);
    if (insertion == nullptr || !is_folded(vector)) return component(use_of(vector), lane);
    const auto* index = llvm::dyn_cast<llvm::ConstantInt>(insertion->getOperand(2));
    if (index == nullptr) return give_up(*insertion);
    return index->equalsInt(lane) ? use_of(*insertion->getOperand(1)) : lane_of(*insertion->getOperand(0), lane);
}

}  // namespace lanewise::compiler::wgsl
