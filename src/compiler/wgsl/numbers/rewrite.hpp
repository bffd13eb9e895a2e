#pragma once
// The two ways in which these passes rewrite a function: an instruction by one value, or a value by several.

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace lanewise::compiler::wgsl {

/// Folds what it can, so that a word known to be zero costs nothing.
class Builder : public llvm::IRBuilder<llvm::InstSimplifyFolder> {
public:
    explicit Builder(const llvm::Function& function)
        : IRBuilder(function.getContext(), llvm::InstSimplifyFolder(function.getDataLayout())) {}

    llvm::Module& module() { return *GetInsertBlock()->getModule(); }

    /// A call of `@wgsl.builtin.NAME`, where `name` ends in its type.
    llvm::Value* built_in(const llvm::Twine& name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands);

    /// A call of a function that touches no memory, declared if need be.
    llvm::CallInst* pure_call(const llvm::Twine& name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands);

    /// A scalar as an integer of its size.
    llvm::Value* bits_of(llvm::Value* value) {
        return CreateBitCast(value, getIntNTy(value->getType()->getScalarSizeInBits()));
    }

    llvm::Value* negate_if(llvm::Value* condition, llvm::Value* integer) {
        return CreateSelect(condition, CreateNeg(integer), integer);
    }
};

/// `number` in the integer type of `like`.
inline llvm::Constant* integer_like(const llvm::Value* like, std::uint64_t number) {
    return llvm::ConstantInt::get(like->getType(), number);
}

/// Builds an instruction's replacement just before it, or returns null and builds nothing.
using Rule = llvm::function_ref<llvm::Value*(Builder&, llvm::Instruction&)>;

/// Applies `rule` until it changes nothing, so it sees its own results too. Returns whether anything changed.
bool rewrite(llvm::Function& function, Rule rule);

using Parts = llvm::SmallVector<llvm::Value*, 4>;

/// Replaces each value of certain types with a list of parts.
class Splitter {
public:
    explicit Splitter(llvm::Function& function) : builder_(function), function_(function) {}
    virtual ~Splitter() = default;

    /// Returns null, or an instruction that could not be split. The function is then of no more use.
    llvm::Instruction* run();

protected:
    [[nodiscard]] virtual bool is_split(llvm::Type* type) const = 0;
    [[nodiscard]] virtual bool needs_rewriting(const llvm::Instruction& instruction) const;
    /// The parts of a constant.
    virtual Parts split_constant(llvm::Constant& constant) = 0;
    /// The parts of the result, or the result alone where its type is not split. Never sees a phi.
    /// The instruction is then erased, unless this calls `keep`.
    virtual std::optional<Parts> split(llvm::Instruction& instruction) = 0;

    /// For a value whose type is split.
    Parts parts_of(llvm::Value* value);
    void keep(llvm::Instruction& instruction) { kept_ = &instruction; }

    Builder builder_;

private:
    Parts stand_ins_for(llvm::PHINode& phi);
    void join_phis(llvm::ArrayRef<llvm::PHINode*> phis);

    llvm::Function& function_;
    llvm::DenseMap<llvm::Value*, Parts> parts_;
    llvm::Instruction* kept_ = nullptr;
};

}  // namespace lanewise::compiler::wgsl
