#include "compiler/ptx/version.hpp"

#include "compiler/ptx/architectures.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace lanewise::compiler::ptx {

namespace {

/// Instructions that have had all of their forms on integers since before Turing.
constexpr llvm::StringLiteral old_instructions[] = {"bfe.",  "bfi.",  "bfind.", "brev.", "clz.", "dp2a.",
                                                    "dp4a.", "lop3.", "popc.",  "prmt.", "sad.", "shf."};

/// Other inline PTX gets Hopper's first full release, or more where it holds both texts of one of these.
constexpr std::uint32_t version_for_inline_ptx = 80;

struct Addition {
    llvm::StringLiteral instruction;
    llvm::StringLiteral modifier;
    std::uint32_t version;
};

constexpr Addition additions[] = {
    {"multimem.", "", 81},
    {"st.async", "", 81},
    {"red.async", "", 81},
    {"atom.", ".v", 81},
    {"red.", ".v", 81},
    {"cvt.", ".satfinite", 81},
    {"%aggr_smem_size", "", 81},
    {"", ".mmio", 82},
    {"multimem.", ".acc::f32", 82},
    {"wgmma.", ".sp.", 82},
    {"", ".b128", 83},
    {"tensormap", "", 83},
    {"", ".param::", 83},
    {".sys", ".b128", 84},
    {"wgmma.", ".u8.s8", 84},
    {"wgmma.", ".s8.u8", 84},
    {"mma.s", ".e4m3", 87},
    {"mma.s", ".e5m2", 87},
    {"", "::ordered_metadata", 85},
    {"", ".sync_restrict", 86},
    {"fence.acquire", "", 86},
    {"fence.release", "", 86},
    {"cp.async.bulk", ".shared::cta.global", 86},
    {"cvt.r", ".satfinite.tf32", 86},
};

std::uint32_t version_of_statement(llvm::StringRef statement) {
    const auto begins = [&](llvm::StringRef name) { return statement.starts_with(name); };
    if (statement.empty() || llvm::any_of(old_instructions, begins)) return 0;
    if (statement.ends_with("%dynamic_smem_size")) return 0;
    if (begins("griddepcontrol.")) return 78;
    std::uint32_t version = version_for_inline_ptx;
    for (const Addition& addition : additions) {
        if (statement.contains(addition.instruction) && statement.contains(addition.modifier)) {
            version = std::max(version, addition.version);
        }
    }
    return version;
}

}  // namespace

std::uint32_t lowest_ptx_version(const llvm::Function& kernel, const Target& target, bool is_grid_constant) {
    std::uint32_t version = std::max(architecture_of(target).ptx_version, is_grid_constant ? 77U : 0U);
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
        const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (call == nullptr || !call->isInlineAsm()) continue;
        const llvm::StringRef code = llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString();
        for (const llvm::StringRef statement : llvm::split(code, ';')) {
            version = std::max(version, version_of_statement(statement.trim()));
        }
    }
    return version;
}

}  // namespace lanewise::compiler::ptx
