#include "compiler/check/objects.hpp"

#include "compiler/placeholder.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ReplaceConstant.h>

namespace lanewise::compiler::check {

namespace {

using interface::Storage;

/// Arrays lie this far apart, so that a pointer of unknown origin that runs off one is not taken for its neighbour's.
constexpr std::uint64_t gap_bytes = 64;

interface::Object add_array(Storage storage, std::uint64_t& used, std::uint64_t bytes, llvm::Align alignment) {
    const std::uint64_t offset = llvm::alignTo(used + gap_bytes, alignment);
    used = offset + bytes;
    return {offset, bytes, storage};
}

}  // namespace

Objects::Objects(llvm::Function& entry, std::uint32_t argument_bytes) : entry_(entry) {
    const llvm::DataLayout& layout = entry.getDataLayout();
    for (llvm::CallInst* view : calls_to(entry, Placeholder::view)) {
        std::int64_t slot = 0;
        llvm::GetPointerBaseWithConstantOffset(view->getArgOperand(0), slot, layout);
        objects_[view] = {static_cast<std::uint64_t>(slot), 0, Storage::view};
    }
    const auto bytes_of = [&](llvm::GlobalVariable& global) -> std::uint64_t {
        return layout.getTypeAllocSize(global.getValueType());
    };
    const auto add_shared = [&](llvm::GlobalVariable& array, Storage storage) {
        objects_[&array] = add_array(storage, shared_bytes, bytes_of(array), array.getAlign().valueOrOne());
    };
    llvm::GlobalVariable* dynamic = entry.getParent()->getNamedGlobal(dynamic_shared_name);
    for (llvm::GlobalVariable& global : entry.getParent()->globals()) {
        if (global.getSection() == llvm::StringRef(shared_section)) {
            if (&global != dynamic) add_shared(global, Storage::shared);
            llvm::convertUsersOfConstantsToInstructions({&global});
        } else {
            objects_[&global] = {0, bytes_of(global), Storage::constant};
        }
    }
    if (dynamic != nullptr) add_shared(*dynamic, Storage::dynamic_shared);
    for (llvm::Instruction& instruction : entry.getEntryBlock()) {
        if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
            objects_[local] =
                add_array(Storage::local, local_bytes, *local->getAllocationSize(layout), local->getAlign());
        }
    }
    objects_[entry.getArg(0)] = {0, argument_bytes, Storage::arguments};
}

llvm::Value* Objects::number_of(llvm::Value* pointer) {
    llvm::Value* number = trace(pointer);
    while (!open_phis_.empty()) {
        llvm::PHINode* phi = open_phis_.back();
        open_phis_.pop_back();
        for (const llvm::Use& incoming : phi->incoming_values()) {
            llvm::Value* from = trace(incoming);
            llvm::cast<llvm::PHINode>(numbers_[phi])->addIncoming(from, phi->getIncomingBlock(incoming));
        }
    }
    return number;
}

llvm::Value* Objects::trace(llvm::Value* pointer) {
    llvm::Value* origin = llvm::getUnderlyingObject(pointer, 0);
    if (auto* frozen = llvm::dyn_cast<llvm::FreezeInst>(origin)) return trace(frozen->getOperand(0));
    if (llvm::Value* known = numbers_.lookup(origin)) return known;
    llvm::Value* number = nullptr;
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(origin)) {
        number = llvm::PHINode::Create(llvm::Type::getInt32Ty(phi->getContext()), 2, "", phi->getIterator());
        open_phis_.push_back(phi);
    } else if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(origin)) {
        llvm::Value* first = trace(choice->getTrueValue());
        llvm::Value* second = trace(choice->getFalseValue());
        number = llvm::IRBuilder<>(choice).CreateSelect(choice->getCondition(), first, second);
    } else {
        number = constant_number(origin);
    }
    numbers_[origin] = number;
    return number;
}

llvm::Constant* Objects::constant_number(llvm::Value* object) {
    const auto found = objects_.find(object);
    return llvm::ConstantInt::get(llvm::Type::getInt32Ty(object->getContext()),
                                  found == objects_.end() ? 0 : found - objects_.begin() + 1);
}

bool Objects::is_harmless(const llvm::Value* address, const llvm::Value* bytes, bool writes) const {
    std::int64_t offset = 0;
    const llvm::Value* start = llvm::GetPointerBaseWithConstantOffset(address, offset, entry_.getDataLayout());
    const auto found = objects_.find(const_cast<llvm::Value*>(start));
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(bytes);
    if (found == objects_.end() || length == nullptr || offset < 0) return false;
    const interface::Object& object = found->second;
    const bool is_fixed = object.storage == Storage::constant || object.storage == Storage::arguments;
    return (object.storage == Storage::local || (is_fixed && !writes)) && length->getZExtValue() <= object.bytes &&
           static_cast<std::uint64_t>(offset) <= object.bytes - length->getZExtValue();
}

llvm::Constant* Objects::place(DeviceCalls& device) {
    static_assert(sizeof(interface::Object) == 24);
    llvm::Instruction& first = entry_.getEntryBlock().front();
    llvm::IRBuilder<> builder(&first);
    llvm::Value* shared = device.member(first, builder.getPtrTy(), offsetof(interface::ThreadState, shared));
    llvm::Value* locals = device.member(first, builder.getPtrTy(), offsetof(interface::ThreadState, locals));

    std::vector<llvm::Constant*> records;
    for (const auto& [value, object] : objects_) {
        llvm::Constant* place = builder.getInt64(object.place);
        if (object.storage == Storage::constant) {
            place = llvm::ConstantExpr::getPtrToInt(llvm::cast<llvm::Constant>(value), place->getType());
        } else if (object.storage == Storage::view) {
            value->replaceAllUsesWith(
                builder.CreateLoad(builder.getPtrTy(), builder.CreatePtrAdd(entry_.getArg(0), place)));
        } else if (object.storage != Storage::arguments) {
            llvm::Value* address = builder.CreatePtrAdd(object.storage == Storage::local ? locals : shared, place);
            value->replaceUsesWithIf(address,
                                     [](llvm::Use& use) { return llvm::isa<llvm::Instruction>(use.getUser()); });
        }
        records.push_back(llvm::ConstantStruct::getAnon(
            {place, builder.getInt64(object.bytes), builder.getInt32(std::to_underlying(object.storage))}));
    }
    for (const auto& [value, object] : objects_) {
        if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(value)) {
            instruction->eraseFromParent();
        } else if (auto* array = llvm::dyn_cast<llvm::GlobalVariable>(value); array && array->isDeclaration()) {
            array->removeDeadConstantUsers();
            array->eraseFromParent();
        }
    }
    return llvm::ConstantArray::get(llvm::ArrayType::get(records.front()->getType(), records.size()), records);
}

}  // namespace lanewise::compiler::check
