#include "compiler/placeholder.hpp"

#include <llvm/IR/InstIterator.h>

#include <array>

namespace lanewise::compiler {

namespace {

enum class Effect : std::uint8_t {
    pure,        ///< May be moved, merged and dropped.
    hidden,      ///< Changes state that the kernel cannot see.
    output,      ///< As `hidden`, and reads memory.
    exchange,    ///< Talks to other threads, but not through memory.
    synchronise  ///< Other threads may read or write any memory meanwhile.
};

struct Description {
    llvm::StringRef name;
    llvm::StringRef signature;  ///< The result, then the parameters: v void, b bool, i i32, l i64, p pointer, . more.
    Effect effect;
};

constexpr llvm::StringRef prefix = "lanewise_";

/// In the order of Placeholder.
constexpr auto descriptions = std::to_array<Description>({
    {"view", "ppi", Effect::pure},
    {"shared", "pll", Effect::exchange},  // Convergent, so that no pass copies a call and makes two arrays of one.
    {"checked", "ppbl", Effect::hidden},  // Were two merged, a load would read back a store that is to be dropped.
    {"require", "vbp", Effect::hidden},
    {"global_id", "i", Effect::pure},
    {"local_id", "i", Effect::pure},
    {"group_id", "i", Effect::pure},
    {"group_count", "i", Effect::pure},
    {"subgroup_size", "i", Effect::pure},
    {"barrier", "v", Effect::synchronise},
    {"subgroup_barrier", "v", Effect::synchronise},
    {"shuffle", "iiii", Effect::exchange},
    {"ballot", "lb", Effect::exchange},
    {"target_has", "bi", Effect::pure},
    {"target_only", "vi", Effect::hidden},
    {"launch_bounds", "vi", Effect::hidden},
    {"cluster_size", "vi", Effect::hidden},
    {"wait_for_previous_launch", "v", Effect::synchronise},
    {"allow_next_launch", "v", Effect::synchronise},
    {"inline_ptx", "vppii.", Effect::synchronise},
    {"shared_address", "ip", Effect::pure},
    {"dot4_i8", "iii", Effect::pure},
    {"dot4_u8", "iii", Effect::pure},
    {"dynamic_shared", "pl", Effect::pure},
    {"dynamic_shared_bytes", "i", Effect::pure},
    {"global", "ppli", Effect::pure},
    {"atomic_scope", "vi", Effect::hidden},
    {"meet_groups", "b", Effect::synchronise},
    {"print", "vppp", Effect::output},
    {"printf", "vp.", Effect::output},
    {"clock_cycles", "l", Effect::synchronise},  // So that the accesses that are timed stay between two readings.
    {"clock_nanoseconds", "l", Effect::synchronise},
    {"report", "vi", Effect::hidden},
});
static_assert(descriptions.size() == std::to_underlying(Placeholder::report) + 1);

llvm::FunctionType* type_of(llvm::StringRef signature, llvm::LLVMContext& context) {
    const bool variadic = signature.consume_back(".");
    llvm::SmallVector<llvm::Type*> types;
    for (const char letter : signature) {
        switch (letter) {
            case 'v': types.push_back(llvm::Type::getVoidTy(context)); break;
            case 'b': types.push_back(llvm::Type::getInt1Ty(context)); break;
            case 'i': types.push_back(llvm::Type::getInt32Ty(context)); break;
            case 'l': types.push_back(llvm::Type::getInt64Ty(context)); break;
            default: types.push_back(llvm::PointerType::getUnqual(context)); break;
        }
    }
    return llvm::FunctionType::get(types.front(), llvm::ArrayRef(types).drop_front(), variadic);
}

void describe(llvm::Function& function, Effect effect) {
    function.setAttributes({});
    function.setDoesNotThrow();
    function.setDoesNotFreeMemory();
    function.setWillReturn();
    // Merging two calls would lose the source line of both.
    if (effect != Effect::pure) function.addFnAttr(llvm::Attribute::NoMerge);
    if (effect == Effect::pure) function.setSpeculatable();
    if (effect == Effect::pure) function.setDoesNotAccessMemory();
    if (effect == Effect::hidden || effect == Effect::exchange) function.setOnlyAccessesInaccessibleMemory();
    if (effect == Effect::output) {
        function.setMemoryEffects(llvm::MemoryEffects::readOnly() | llvm::MemoryEffects::inaccessibleMemOnly());
    }
    if (effect == Effect::exchange || effect == Effect::synchronise) {
        function.setConvergent();
    } else {
        function.setNoSync();
    }
}

}  // namespace

std::optional<Placeholder> placeholder_of(const llvm::Value& value) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&value);
    const auto* function = call != nullptr ? call->getCalledFunction() : llvm::dyn_cast<llvm::Function>(&value);
    if (function == nullptr) return std::nullopt;
    llvm::StringRef name = function->getName();
    if (!name.consume_front(prefix)) return std::nullopt;
    for (std::size_t index = 0; index < descriptions.size(); ++index) {
        if (descriptions[index].name == name) return static_cast<Placeholder>(index);
    }
    return std::nullopt;
}

bool is_collective(const llvm::Value& value) {
    const std::optional<Placeholder> placeholder = placeholder_of(value);
    return placeholder == Placeholder::barrier || placeholder == Placeholder::subgroup_barrier ||
           placeholder == Placeholder::shuffle || placeholder == Placeholder::ballot;
}

std::vector<llvm::CallInst*> calls_to(llvm::Function& function, Placeholder placeholder) {
    std::vector<llvm::CallInst*> calls;
    const llvm::Function* callee =
        function.getParent()->getFunction((prefix + descriptions[std::to_underlying(placeholder)].name).str());
    if (callee == nullptr || callee->use_empty()) return calls;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (call != nullptr && call->getCalledOperand() == callee) calls.push_back(call);
    }
    return calls;
}

std::vector<llvm::CallInst*> calls_to(llvm::Module& module, Placeholder placeholder) {
    std::vector<llvm::CallInst*> calls;
    for (llvm::Function& function : module) llvm::append_range(calls, calls_to(function, placeholder));
    return calls;
}

llvm::Function* declare(llvm::Module& module, Placeholder placeholder) {
    const Description& description = descriptions[std::to_underlying(placeholder)];
    llvm::FunctionType* type = type_of(description.signature, module.getContext());
    auto* function =
        llvm::cast<llvm::Function>(module.getOrInsertFunction((prefix + description.name).str(), type).getCallee());
    function->deleteBody();
    function->setComdat(nullptr);
    describe(*function, description.effect);
    return function;
}

}  // namespace lanewise::compiler
