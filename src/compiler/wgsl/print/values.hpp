#pragma once
// Decides which values get a name, and spells each value and instruction in WGSL.

#include "compiler/wgsl/print/declarations.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

namespace lanewise::compiler::wgsl {

class Values {
public:
    Values(const llvm::Function& function, Declarations& declarations);

    /// Whether the value is spelled out wherever it is used, and so has no statement of its own.
    [[nodiscard]] bool is_folded(const llvm::Value& value) const { return folded_.contains(&value); }
    /// Calls `visit` with each named value that `use_of(value)` mentions.
    void for_each_name(const llvm::Value& value, llvm::function_ref<void(const llvm::Value&)> visit) const;

    std::string name_of(const llvm::Value& value);
    std::string fresh_name(llvm::StringRef hint) { return identifier(hint, ++name_count_); }

    /// A literal, a name, or the definition of a folded value.
    Expression use_of(const llvm::Value& value);
    /// The opposite of a condition.
    Expression negation_of(const llvm::Value& condition);
    /// What the instruction computes or does.
    Expression definition_of(const llvm::Instruction& instruction);

    /// The first instruction met that WGSL cannot express; null if the earlier passes did their work.
    [[nodiscard]] const llvm::Instruction* inexpressible() const { return inexpressible_; }

private:
    void choose_folded(const llvm::BasicBlock& block);
    Expression literal(const llvm::Constant& constant);
    Expression hidden(const llvm::Constant& constant);
    Expression operand(const llvm::Instruction& instruction, unsigned index);
    Expression signed_operand(const llvm::Instruction& instruction, unsigned index);
    Expression lane_of(const llvm::Value& vector, std::uint64_t lane);
    Expression arithmetic(const llvm::Instruction& instruction);
    Expression logic(const llvm::Instruction& instruction);
    Expression comparison(const llvm::CmpInst& compare, llvm::CmpInst::Predicate predicate);
    Expression float_comparison(const llvm::CmpInst& compare, llvm::CmpInst::Predicate predicate);
    Expression conversion(const llvm::CastInst& cast);
    Expression device_operation(const llvm::CallInst& call);
    Expression built_in(const llvm::CallInst& call, llvm::StringRef name);
    Expression give_up(const llvm::Instruction& instruction);

    Declarations& declarations_;
    llvm::DenseSet<const llvm::Value*> folded_;
    llvm::DenseMap<const llvm::Value*, std::string> names_;
    std::size_t name_count_ = 0;
    const llvm::Instruction* inexpressible_ = nullptr;
};

}  // namespace lanewise::compiler::wgsl
