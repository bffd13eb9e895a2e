#include "compiler/check/device_calls.hpp"

#include "compiler/check/pin_accesses.hpp"
#include "compiler/location.hpp"
#include "message/message.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/CFG.h>

#include <bit>

namespace lanewise::compiler::check {

using interface::ThreadState;

namespace {

/// The instruction's own, or where its whole block has lost its lines, those of the nearest block before.
std::vector<Frame> nearest_frames(const llvm::Instruction& instruction) {
    for (const llvm::BasicBlock* block : llvm::inverse_depth_first(instruction.getParent())) {
        std::vector<Frame> frames = call_chain(block == instruction.getParent() ? instruction : block->back());
        if (!frames.empty()) return frames;
    }
    return {{user_location(instruction), ""}};
}

}  // namespace

llvm::Value* DeviceCalls::access(llvm::Instruction& at, llvm::Value* address, llvm::Value* bytes, llvm::Value* object,
                                 interface::Manner manner) {
    return call(at, offsetof(ThreadState, access), address->getType(),
                {address, bytes, object, site_of_access(at), word(std::bit_cast<std::uint32_t>(manner))});
}

void DeviceCalls::fence(llvm::Instruction& at, interface::Manner manner) {
    call(at, offsetof(ThreadState, fence), llvm::Type::getVoidTy(at.getContext()),
         {word(std::bit_cast<std::uint32_t>(manner))});
}

llvm::Value* DeviceCalls::meet(llvm::Instruction& at, interface::Meeting meeting, llvm::Value* value,
                               llvm::Value* operand) {
    return call(at, offsetof(ThreadState, meet), llvm::Type::getInt64Ty(at.getContext()),
                {word(std::to_underlying(meeting)), site_of(at), value != nullptr ? value : word(0),
                 operand != nullptr ? operand : word(0)});
}

void DeviceCalls::poll(llvm::Instruction& at, const llvm::Instruction& read, llvm::Value* passes) {
    call(at, offsetof(ThreadState, poll), llvm::Type::getVoidTy(at.getContext()), {site_of(read), passes});
}

llvm::Value* DeviceCalls::member(llvm::Instruction& at, llvm::Type* type, std::size_t offset) {
    llvm::IRBuilder<> builder(&at);
    return builder.CreateLoad(type, builder.CreatePtrAdd(&thread_, builder.getInt64(offset)));
}

llvm::Value* DeviceCalls::call(llvm::Instruction& at, std::size_t offset, llvm::Type* result,
                               llvm::ArrayRef<llvm::Value*> arguments) {
    llvm::SmallVector<llvm::Value*> values{&thread_};
    llvm::append_range(values, arguments);
    const auto types = llvm::map_to_vector(values, [](const llvm::Value* value) { return value->getType(); });
    llvm::Value* function = member(at, thread_.getType(), offset);
    return llvm::IRBuilder<>(&at).CreateCall(llvm::FunctionType::get(result, types, false), function, values);
}

/// InstCombine turns a store in each arm of a branch into one store after it. Its site then depends on the arm taken.
llvm::Value* DeviceCalls::site_of_access(llvm::Instruction& access) {
    auto* value = llvm::isa<llvm::StoreInst>(access) ? llvm::dyn_cast<llvm::PHINode>(access.getOperand(0)) : nullptr;
    if (value == nullptr || has_line(access)) return site_of(access);
    auto* site = llvm::PHINode::Create(word(0)->getType(), value->getNumIncomingValues(), "", value->getIterator());
    for (const llvm::Use& incoming : value->incoming_values()) {
        llvm::BasicBlock* arm = value->getIncomingBlock(incoming);
        const auto* source = llvm::dyn_cast<llvm::Instruction>(incoming);
        const bool is_from_arm = source != nullptr && source->getParent() == arm && has_line(*source);
        site->addIncoming(site_of(is_from_arm ? *source : arm->back()), arm);
    }
    return site;
}

llvm::Value* DeviceCalls::site_of(const llvm::Instruction& instruction) {
    const std::vector<Frame> frames = nearest_frames(instruction);
    FaultSite site{frames.front().location, ""};
    for (std::size_t caller = 1; caller < frames.size(); ++caller) {
        site.what += text(", {}from {}", caller == 1 ? "called " : "", to_string(frames[caller].location));
    }
    const auto [known, is_new] = numbers_.try_emplace(to_string(site.location) + site.what, sites_.size() + 1);
    if (is_new) sites_.push_back(std::move(site));
    return word(known->second);
}

llvm::Value* DeviceCalls::word(std::uint32_t value) {
    return llvm::ConstantInt::get(llvm::Type::getInt32Ty(thread_.getContext()), value);
}

}  // namespace lanewise::compiler::check
