#include "compiler/verify/memory.hpp"

#include "compiler/kernel.hpp"
#include "compiler/lower/maths.hpp"
#include "compiler/symbols.hpp"
#include "message/message.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::compiler {

namespace {

struct Access {
    const llvm::Value* address;
    const char* verb;
};

llvm::SmallVector<Access, 2> accesses_of(const llvm::Instruction& instruction) {
    if (llvm::isa<llvm::LoadInst>(instruction)) return {{instruction.getOperand(0), "reads"}};
    if (llvm::isa<llvm::StoreInst>(instruction)) return {{instruction.getOperand(1), "writes"}};
    if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
        return {{instruction.getOperand(0), "writes"}};
    if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) {
        return {{copy->getRawSource(), "reads"}, {copy->getRawDest(), "writes"}};
    }
    if (const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&instruction)) return {{fill->getRawDest(), "writes"}};

    // Inline PTX, and maths such as frexp. A call that is refused anyway has a better message of its own.
    llvm::SmallVector<Access, 2> accesses;
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr) return accesses;
    if (call->getIntrinsicID() == llvm::Intrinsic::threadlocal_address) return {{call->getArgOperand(0), "uses"}};
    if (!call->isInlineAsm() && !is_maths_function(call->getCalledOperand()->getName())) return accesses;
    for (const llvm::Value* argument : call->args()) {
        if (argument->getType()->isPointerTy()) accesses.push_back({argument, "reaches"});
    }
    return accesses;
}

Diagnostic host_global_error(const llvm::Instruction& instruction, const llvm::GlobalVariable& global,
                             const char* verb) {
    constexpr llvm::StringRef guard_prefix = "guard variable for ";
    const std::string demangled = source_name(global);
    llvm::StringRef name = demangled;
    // Microsoft's guards are numbered, and do not say what they are for.
    const bool is_nameless_guard = global.getName().starts_with("?$TSS");
    const bool is_guard = is_nameless_guard || name.consume_front(guard_prefix);
    // A function's static is named after the whole of the function's signature.
    if (name.contains(')')) name = name.rsplit("::").second;
    const char* reason = global.isThreadLocal() ? "which is thread_local"
                         : is_guard             ? "which is initialised at run time"
                         : global.isConstant()  ? "whose value is in another file"
                                                : "which the host can change or sets at run time";
    const std::string variable = is_nameless_guard ? "a static variable" : text("the global '{}'", name.str());
    return error_at(instruction, text("this kernel {} {}, {}", verb, variable, reason),
                    "make it constexpr, pass its value as an argument, or declare it as a lanewise::Global or a "
                    "lanewise::Constant, which has an instance on each device");
}

}  // namespace

std::optional<Diagnostic> check_memory(const llvm::Instruction& instruction, const PointsTo& points_to) {
    if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
        local != nullptr && !local->isStaticAlloca()) {
        return error_at(instruction, "this kernel makes an array whose size is known only at run time",
                        "use a std::array of the largest size that it needs");
    }
    const bool is_exported = instruction.getFunction()->hasFnAttribute(exported_attribute);
    for (const Access access : accesses_of(instruction)) {
        const Pointees pointees = points_to.of(*access.address);
        if (!is_exported && (pointees.foreign || (pointees.data && pointees.objects.empty()))) {
            return error_at(instruction, text("this kernel {} through a pointer to host memory", access.verb),
                            "capture values, not references or pointers; upload larger data with Device::upload and "
                            "pass the buffer as an argument");
        }
        for (const llvm::Value* object : llvm::make_first_range(pointees.objects)) {
            const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object);
            if (global == nullptr || global->hasInitializer() ||
                global->getSection() == llvm::StringRef(shared_section))
                continue;
            return host_global_error(instruction, *global, access.verb);
        }
    }
    return std::nullopt;
}

}  // namespace lanewise::compiler
