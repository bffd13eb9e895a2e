#include "compiler/wgsl/control/uniformity.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/wgsl/control/structure.hpp"
#include "compiler/wgsl/refusal.hpp"
#include "compiler/wgsl/word_calls.hpp"

#include <llvm/ADT/DenseSet.h>

namespace lanewise::compiler::wgsl {

namespace {

using Kind = Statement::Kind;

/// WGSL's uniformity analysis, but blind to the order of assignments, so that it never trusts more than WGSL does.
/// A condition that is broadcast counts as uniform.
class Doubts {
public:
    Doubts(const Statements& statements, const std::vector<Root>& roots) : roots_(roots) {
        for (std::size_t known = ~std::size_t{0}; known != doubted_.size();) {
            known = doubted_.size();
            visit(statements, nullptr, false);
        }
    }

    /// Of a value, whether it may differ between threads. Of an instruction, also whether they may run it apart.
    [[nodiscard]] bool doubts(const llvm::Value* value) const { return doubted_.contains(value); }

private:
    void visit(const Statements& statements, const Statement* loop, bool apart) {
        for (const Statement& statement : statements) {
            switch (statement.kind) {
                case Kind::code: visit(*statement.block, apart); break;
                case Kind::assign:
                    for (const auto& [variable, value] : statement.assignments) {
                        if (apart || doubts(value)) doubted_.insert(variable);
                    }
                    break;
                case Kind::branch: {
                    const bool parts = apart || (!statement.broadcast && doubts(statement.condition));
                    visit(statement.body, loop, parts);
                    visit(statement.otherwise, loop, parts);
                    break;
                }
                case Kind::loop: visit(statement.body, &statement, apart || doubted_.contains(&statement)); break;
                case Kind::leave:
                    if (apart) doubted_.insert(loop);
                    break;
            }
        }
    }

    void visit(const llvm::BasicBlock& block, bool apart) {
        for (const llvm::Instruction& instruction : llvm::make_range(block.getFirstNonPHIIt(), block.end())) {
            if (!doubts(&instruction) && (apart || varies(instruction))) doubted_.insert(&instruction);
        }
    }

    [[nodiscard]] bool varies(const llvm::Instruction& instruction) const {
        if (llvm::any_of(instruction.operand_values(), [&](const llvm::Value* value) { return doubts(value); })) {
            return true;
        }
        if (const std::optional<WordCall> access = word_call_of(instruction)) {
            return roots_[access->root].kind != RootKind::arguments;
        }
        const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (call == nullptr || call->getType()->isVoidTy()) return false;
        const std::optional<Placeholder> placeholder = placeholder_of(*call);
        if (placeholder) return placeholder != Placeholder::group_id && placeholder != Placeholder::subgroup_size;
        return call->getCalledOperand()->getName().starts_with("wgsl.ballot");
    }

    const std::vector<Root>& roots_;
    llvm::DenseSet<const void*> doubted_;  ///< Values, and loops that threads leave at different times.
};

/// Marks as broadcast the branches that decide whether, or how often, one of `barriers` is reached, and lists them.
/// Returns whether the statements hold one.
bool mark_deciding_branches(Statements& statements, const llvm::DenseSet<const llvm::BasicBlock*>& barriers,
                            std::vector<Statement*>& deciding) {
    bool any = false;
    for (Statement& statement : statements) {
        any = any || barriers.contains(statement.block);
        if (!mark_deciding_branches(statement.body, barriers, deciding)) continue;
        any = true;
        // A loop that keeps its threads together has one way out, at its end.
        Statement& branch = statement.kind == Kind::loop ? statement.body.back() : statement;
        branch.broadcast = true;
        deciding.push_back(&branch);
    }
    return any;
}

Structure keep_threads_together(llvm::Function& function, const std::vector<Root>& roots) {
    std::vector<const llvm::BasicBlock*> barriers;
    for (const llvm::CallInst* call : calls_to(function, Placeholder::barrier)) barriers.push_back(call->getParent());
    Structure structure = nest_blocks(function, barriers);
    std::vector<Statement*> deciding;
    mark_deciding_branches(structure.statements, {barriers.begin(), barriers.end()}, deciding);
    const Doubts doubts(structure.statements, roots);
    for (Statement* branch : deciding) branch->broadcast = doubts.doubts(branch->condition);
    return structure;
}

const llvm::CallInst* find_doubted(Placeholder barrier, llvm::Function& function, const Structure& structure,
                                   const std::vector<Root>& roots) {
    const std::vector<llvm::CallInst*> calls = calls_to(function, barrier);
    if (calls.empty()) return nullptr;
    const Doubts doubts(structure.statements, roots);
    const auto found = llvm::find_if(calls, [&](const llvm::CallInst* call) { return doubts.doubts(call); });
    return found == calls.end() ? nullptr : *found;
}

}  // namespace

Result<Structure> structure_control_flow(llvm::Function& function, const std::vector<Root>& roots) {
    Structure structure = nest_blocks(function, {});
    if (find_doubted(Placeholder::barrier, function, structure, roots) != nullptr) {
        structure = keep_threads_together(function, roots);
    }
    if (const llvm::CallInst* call = find_doubted(Placeholder::subgroup_barrier, function, structure, roots)) {
        return refuse(*call,
                      "WebGPU has no barrier for one subgroup, and not every thread of the group is sure to reach this "
                      "one; exchange the values with shuffles, or move the barrier to where all threads pass");
    }
    return structure;
}

}  // namespace lanewise::compiler::wgsl
