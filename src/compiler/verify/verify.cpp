#include "compiler/verify/verify.hpp"

#include "compiler/analysis/divergence.hpp"
#include "compiler/placeholder.hpp"
#include "compiler/targets.hpp"
#include "compiler/verify/calls.hpp"
#include "compiler/verify/memory.hpp"
#include "message/message.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

namespace lanewise::compiler {

namespace {

std::optional<Diagnostic> check_barriers(llvm::Function& entry) {
    const llvm::Instruction* condition = nullptr;
    const llvm::CallBase* barrier = find_divergent_barrier(entry, &condition);
    if (barrier == nullptr) return std::nullopt;
    Diagnostic error = error_at(*barrier, "only some of a group's threads may reach this barrier",
                                "move it out of the condition; if every thread does hold the same value, say so with "
                                "group.uniform(value)");
    if (condition != nullptr) {
        error.notes.insert(error.notes.begin(), {user_location(*condition), "this condition differs between threads"});
    }
    return error;
}

std::optional<Diagnostic> check_grid_barriers(llvm::Function& entry) {
    const llvm::Instruction* condition = nullptr;
    const llvm::CallBase* barrier = find_divergent_grid_barrier(entry, &condition);
    if (barrier == nullptr) return std::nullopt;
    Diagnostic error = error_at(*barrier, "only some of the launch's groups may reach this grid barrier",
                                "move it out of the condition");
    error.notes.insert(error.notes.begin(), {user_location(*condition), "this condition differs between groups"});
    return error;
}

/// The feature that a target needs for one of the host's own intrinsics.
target::Feature feature_needed_by(llvm::StringRef intrinsic) {
    if (intrinsic.starts_with("llvm.x86.avx512")) return target::Feature::avx512;
    const bool is_baseline = !intrinsic.starts_with("llvm.x86.") || intrinsic.starts_with("llvm.x86.sse.") ||
                             intrinsic.starts_with("llvm.x86.sse2.");
    return is_baseline ? target::Feature::cpu : target::Feature::avx2;
}

}  // namespace

std::vector<Diagnostic> verify(llvm::Function& entry) {
    std::vector<Diagnostic> errors;
    std::set<std::pair<std::string, std::uint32_t>> lines;
    const auto report = [&](std::optional<Diagnostic> error) {
        if (error && lines.emplace(error->location.file, error->location.line).second)
            errors.push_back(std::move(*error));
    };
    const PointsTo points_to(entry);
    for (llvm::Instruction& instruction : llvm::instructions(entry)) {
        report(check_memory(instruction, points_to));
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) report(check_call(*call));
    }
    if (errors.empty()) report(check_barriers(entry));
    if (errors.empty()) report(check_grid_barriers(entry));
    return errors;
}

std::optional<Diagnostic> find_foreign_instruction(llvm::Function& entry, const Target& target) {
    for (const llvm::Instruction& instruction : llvm::instructions(entry)) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (call == nullptr) continue;
        const bool is_ptx = call->isInlineAsm() || placeholder_of(*call) == Placeholder::shared_address;
        if (!is_ptx && !call->getCalledFunction()->isTargetIntrinsic()) continue;
        const std::string name = call->getCalledOperand()->getName().str();
        const std::uint32_t needed = feature_bit(is_ptx ? target::Feature::ptx : feature_needed_by(name));
        if ((target.features & needed) != 0) continue;
        return error_at(*call, is_ptx ? "it uses inline PTX" : text("it uses the processor's intrinsic '{}'", name),
                        text("guard it with target::has(target::Feature::{0}), or declare the kernel's targets with "
                             "target::only<target::Feature::{0}>()",
                             describe_features(needed)));
    }
    return std::nullopt;
}

}  // namespace lanewise::compiler
