#include "compiler/cpu/processor.hpp"

#include "compiler/location.hpp"
#include "compiler/placeholder.hpp"
#include "message/message.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <array>

namespace lanewise::compiler::cpu {

namespace {

struct Level {
    llvm::StringRef processor;
    llvm::StringRef vector_bits;
    /// How the names of the intrinsics that it adds begin, after "llvm.x86.".
    llvm::StringRef intrinsics;
};

/// In the order of detail::CpuLevel.
constexpr auto levels = std::to_array<Level>({
    {"x86-64", "128", "sse. sse2. rdtsc"},
    {"x86-64-v3", "256", "sse3. ssse3. sse41. sse42. avx. avx2. fma. bmi. vcvtps2ph."},
    {"x86-64-v4", "512", "avx512."},
});

/// Parts of the names of AVX-512 intrinsics that came after x86-64-v4.
constexpr llvm::StringRef later_extensions =
    "vpdp vpmadd52 pmultishift permvar.qi vpermi2var.qi vp2intersect vpshufbitqmb";

bool is_x86(const llvm::Module& module) { return module.getTargetTriple().isX86(); }

bool has_intrinsic(const Target& target, llvm::StringRef name) {
    if (!name.consume_front("llvm.x86.")) return true;
    for (const llvm::StringRef part : llvm::split(later_extensions, ' ')) {
        if (name.contains(part)) return false;
    }
    for (const Level& level : llvm::ArrayRef(levels).take_front(target.level + 1)) {
        for (const llvm::StringRef start : llvm::split(level.intrinsics, ' ')) {
            if (name.starts_with(start)) return true;
        }
    }
    return false;
}

std::unexpected<Error> refuse(const llvm::Instruction& instruction, const std::string& why) {
    const SourceLocation location = user_location(instruction);
    return std::unexpected(Error(ErrorKind::unsupported, text("{}: {}", to_string(location), why), location));
}

}  // namespace

Result<void> check_instructions(llvm::Function& entry, const Target& target) {
    for (const llvm::Instruction& instruction : llvm::instructions(entry)) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (call == nullptr) continue;
        const std::optional<Placeholder> placeholder = placeholder_of(*call);
        if (call->isInlineAsm() || placeholder == Placeholder::inline_ptx ||
            placeholder == Placeholder::shared_address) {
            return refuse(*call, text("{} cannot run on the CPU; guard it with target::has(target::Feature::ptx), "
                                      "or declare the kernel's targets with target::only",
                                      placeholder == Placeholder::shared_address ? "shared_address" : "inline PTX"));
        }
        const llvm::StringRef callee = call->getCalledOperand()->getName();
        if (!has_intrinsic(target, callee)) {
            return refuse(*call, text("the target '{}' lacks the instruction {}; guard it with target::has",
                                      target.name, callee.str()));
        }
    }
    return {};
}

void select_processor(llvm::Function& function, const Target& target) {
    if (!is_x86(*function.getParent())) {
        function.addFnAttr("target-cpu", "generic");
        return;
    }
    const Level& level = levels[target.level];
    llvm::SmallVector<llvm::StringRef> features;
    llvm::X86::getFeaturesForCPU(level.processor, features);
    function.addFnAttr("target-cpu", level.processor);
    function.addFnAttr("target-features", "+" + llvm::join(features, ",+"));
    if (target.level == std::to_underlying(detail::CpuLevel::baseline)) function.addFnAttr("tune-cpu", "generic");
    function.addFnAttr("prefer-vector-width", level.vector_bits);
    function.addFnAttr("min-legal-vector-width", level.vector_bits);
}

bool converts_halves(const llvm::Module& module, const Target& target) {
    return !is_x86(module) || target.level != std::to_underlying(detail::CpuLevel::baseline);
}

}  // namespace lanewise::compiler::cpu
