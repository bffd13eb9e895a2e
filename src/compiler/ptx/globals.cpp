#include "compiler/ptx/globals.hpp"

#include "compiler/kernel.hpp"
#include "compiler/ptx/address_space.hpp"
#include "message/message.hpp"

#include <llvm/IR/Constants.h>

namespace lanewise::compiler::ptx {

namespace {

/// PTX declares no more than this; beyond it, the launch asks for the memory.
constexpr std::uint64_t most_static_bytes = 48 * 1024;
/// What one group may have on Hopper, which has the most. The runtime checks the limit of the device at hand.
constexpr std::uint64_t most_bytes = 227 * 1024;
constexpr llvm::StringLiteral launch_array = "shared_of_launch";

llvm::GlobalVariable* declare_shared(llvm::Module& module, std::uint64_t bytes, llvm::Align alignment,
                                     const llvm::Twine& name) {
    auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), bytes);
    auto* array = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::ExternalLinkage, nullptr, name,
                                           nullptr, llvm::GlobalValue::NotThreadLocal, shared_space);
    array->setAlignment(alignment);
    return array;
}

std::uint64_t bytes_of(const llvm::GlobalVariable& array) {
    return array.getDataLayout().getTypeAllocSize(array.getValueType());
}

}  // namespace

void place_globals(llvm::Module& module) {
    unsigned count = 0;
    for (llvm::GlobalVariable* global : llvm::to_vector(llvm::make_pointer_range(module.globals()))) {
        if (global->getSection() == llvm::StringRef(shared_section)) {
            const llvm::Align alignment = global->getAlign().valueOrOne();
            llvm::GlobalVariable* array = global->getName() == llvm::StringRef(dynamic_shared_name)
                                              ? declare_shared(module, 0, alignment, launch_array)
                                              : declare_shared(module, std::max<std::uint64_t>(bytes_of(*global), 1),
                                                               alignment, "shared_" + llvm::Twine(count++));
            global->replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(array, global->getType()));
            global->eraseFromParent();
        } else if (global->hasInitializer() && !global->hasAppendingLinkage()) {
            global->setLinkage(llvm::GlobalValue::InternalLinkage);
            global->setComdat(nullptr);
            global->setSection("");
        }
    }
}

Result<std::uint32_t> allocate_shared_memory(llvm::Module& module, bool is_sized_by_launch) {
    std::vector<std::pair<llvm::GlobalVariable*, std::uint64_t>> offsets;
    std::uint64_t bytes = 0;
    llvm::Align alignment;
    const auto add = [&](llvm::GlobalVariable& array) {
        offsets.emplace_back(&array, llvm::alignTo(bytes, array.getAlign().valueOrOne()));
        bytes = offsets.back().second + bytes_of(array);
        alignment = std::max(alignment, array.getAlign().valueOrOne());
    };
    llvm::GlobalVariable* last = module.getNamedGlobal(launch_array);
    for (llvm::GlobalVariable& array : module.globals()) {
        if (array.getAddressSpace() == shared_space && &array != last) add(array);
    }
    if (is_sized_by_launch && last != nullptr) add(*last);
    if (bytes > most_bytes) {
        return failure(ErrorKind::unsupported,
                       "its shared arrays take {} bytes, and no NVIDIA GPU gives a group more than {}", bytes,
                       most_bytes);
    }
    if (bytes <= most_static_bytes && !is_sized_by_launch) {
        for (llvm::GlobalVariable* array : llvm::make_first_range(offsets)) {
            array->setInitializer(llvm::UndefValue::get(array->getValueType()));
            array->setLinkage(llvm::GlobalValue::InternalLinkage);
        }
        return 0;
    }
    llvm::GlobalVariable* all = declare_shared(module, 0, alignment, "dynamic_shared");
    llvm::LLVMContext& context = module.getContext();
    for (const auto& [array, offset] : offsets) {
        array->replaceAllUsesWith(llvm::ConstantExpr::getGetElementPtr(
            llvm::Type::getInt8Ty(context), all, llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), offset)));
        array->eraseFromParent();
    }
    return static_cast<std::uint32_t>(bytes);
}

}  // namespace lanewise::compiler::ptx
