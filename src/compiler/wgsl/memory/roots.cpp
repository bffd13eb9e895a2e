#include "compiler/wgsl/memory/roots.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/wgsl/memory/place.hpp"
#include "compiler/wgsl/word_calls.hpp"
#include "message/message.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

namespace lanewise::compiler::wgsl {

namespace {

/// Chromium's limits on the elements of an array, and on those of an array that is written out.
constexpr std::uint64_t most_local_words = 65'535;
constexpr std::uint64_t most_constant_words = 32'767;

constexpr std::uint64_t function_tag = 0x7fff'ffff;

Result<void> check_sizes(const std::vector<Root>& roots) {
    std::uint64_t local_words = 0;
    for (const Root& root : roots) {
        if (root.kind == RootKind::local) local_words += root.words;
        if (root.kind != RootKind::constant || root.words <= most_constant_words) continue;
        return failure(ErrorKind::unsupported,
                       "it reads a constant table of {} bytes, and WebGPU allows {}; upload the table to a buffer",
                       std::uint64_t{root.words} * word_bytes, most_constant_words * word_bytes);
    }
    if (local_words <= most_local_words) return {};
    return failure(ErrorKind::unsupported,
                   "its local arrays take {} bytes a thread, and WebGPU allows {}; keep large arrays in a buffer",
                   local_words * word_bytes, most_local_words * word_bytes);
}

}  // namespace

std::uint32_t slot_of(const llvm::CallInst& view) {
    llvm::APInt offset(64, 0);
    view.getArgOperand(0)->stripAndAccumulateConstantOffsets(view.getDataLayout(), offset, true);
    return offset.getZExtValue();
}

RootTable::RootTable(const Kernel& kernel) : layout_(kernel.module->getDataLayout()) {
    add(*kernel.entry->getArg(0), RootKind::arguments, "arguments", kernel.argument_bytes);
    for (const llvm::CallInst* view : calls_to(*kernel.entry, Placeholder::view)) add_view(*view);
    for (const llvm::GlobalVariable& global : kernel.module->globals()) {
        const bool is_shared = global.getSection() == llvm::StringRef(shared_section);
        add(global, is_shared ? RootKind::shared : RootKind::constant, global.getName().str(),
            layout_.getTypeAllocSize(global.getValueType()));
    }
    for (const llvm::Instruction& instruction : llvm::instructions(*kernel.entry)) {
        const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
        if (local != nullptr) add(*local, RootKind::local, local->getName().str(), *local->getAllocationSize(layout_));
    }
    for (const llvm::Function& function : *kernel.module) functions_.try_emplace(&function, functions_.size());

    for (const llvm::GlobalVariable& global : kernel.module->globals()) {
        Root& root = roots_[numbers_[&global]];
        if (root.kind != RootKind::constant || root.words > most_constant_words) continue;
        root.contents.resize(root.words);
        if (global.hasInitializer()) write(*global.getInitializer(), 0, root.contents);
    }
}

void RootTable::add(const llvm::Value& object, RootKind kind, std::string name, std::uint64_t bytes) {
    numbers_[&object] = roots_.size();
    // WGSL has no empty array. The upper bound keeps a huge one from wrapping round to a size that is allowed.
    const auto words = std::clamp<std::uint64_t>(llvm::divideCeil(bytes, word_bytes), 1, std::uint64_t{1} << 29);
    roots_.push_back({.kind = kind, .name = std::move(name), .words = static_cast<std::uint32_t>(words)});
}

void RootTable::add_view(const llvm::CallInst& view) {
    const std::uint32_t slot = slot_of(view);
    const auto known =
        llvm::find_if(roots_, [&](const Root& root) { return root.kind == RootKind::view && root.slot == slot; });
    const auto root = static_cast<std::uint32_t>(known - roots_.begin());
    if (known == roots_.end()) roots_.push_back({.kind = RootKind::view, .name = "view", .slot = slot});
    numbers_[&view] = root;
    accesses_[root] = static_cast<detail::Access>(llvm::cast<llvm::ConstantInt>(view.getArgOperand(1))->getZExtValue());
}

void RootTable::write(const llvm::Constant& part, std::uint64_t offset, std::vector<std::uint32_t>& words) const {
    if (part.isNullValue() || llvm::isa<llvm::UndefValue>(part)) return;
    llvm::Type* type = part.getType();
    if (type->isAggregateType() || type->isVectorTy()) {
        auto* structure = llvm::dyn_cast<llvm::StructType>(type);
        for (unsigned index = 0; const llvm::Constant* element = part.getAggregateElement(index); ++index) {
            const std::uint64_t within = structure != nullptr
                                             ? layout_.getStructLayout(structure)->getElementOffset(index)
                                             : layout_.getTypeAllocSize(element->getType()) * index;
            write(*element, offset + within, words);
        }
        return;
    }
    llvm::APInt bits;
    if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&part)) {
        bits = integer->getValue();
    } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&part)) {
        bits = real->getValueAPF().bitcastToAPInt();
    } else {
        bits = llvm::APInt(64, address_of(part));
    }
    bits = bits.zextOrTrunc(layout_.getTypeStoreSizeInBits(type));
    for (unsigned bit = 0; bit < bits.getBitWidth(); bit += 8, ++offset) {
        words[offset / word_bytes] |= bits.extractBitsAsZExtValue(8, bit) << offset % word_bytes * 8;
    }
}

std::optional<std::uint32_t> RootTable::root_of(const llvm::Value& object) const {
    const auto known = numbers_.find(&object);
    return known != numbers_.end() ? std::optional(known->second) : std::nullopt;
}

std::uint64_t RootTable::address_of(const llvm::Constant& pointer) const {
    if (const auto root = root_of(pointer)) return std::uint64_t{tag_of(*root)} << 32;
    // Even, since an odd pointer to a member function names a virtual one.
    if (llvm::isa<llvm::Function>(pointer)) return function_tag << 32 | functions_.lookup(&pointer) * quad_bytes;
    if (const auto* alias = llvm::dyn_cast<llvm::GlobalAlias>(&pointer)) return address_of(*alias->getAliasee());
    if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(&pointer)) return number->getLimitedValue();
    const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&pointer);
    if (expression == nullptr) return 0;

    const std::uint64_t first = address_of(*expression->getOperand(0));
    if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(expression)) {
        llvm::APInt offset(64, 0);
        step->accumulateConstantOffset(layout_, offset);
        return first + offset.getZExtValue();
    }
    switch (expression->getOpcode()) {
        case llvm::Instruction::Add: return first + address_of(*expression->getOperand(1));
        case llvm::Instruction::Sub: return first - address_of(*expression->getOperand(1));
        case llvm::Instruction::Xor: return first ^ address_of(*expression->getOperand(1));
        default: return first;  // A cast.
    }
}

bool RootTable::is_writable(std::uint32_t root) const {
    const RootKind kind = roots_[root].kind;
    if (kind == RootKind::view) return accesses_.lookup(root) != detail::Access::read;
    return kind == RootKind::shared || kind == RootKind::local;
}

bool RootTable::is_public(std::uint32_t root) const {
    return roots_[root].kind == RootKind::view || roots_[root].kind == RootKind::shared;
}

bool RootTable::is_disjoint(std::uint32_t root) const { return accesses_.lookup(root) == detail::Access::disjoint; }

bool RootTable::may_overlap(std::uint32_t first, std::uint32_t second) const {
    const auto is_slice = [&](std::uint32_t root) { return roots_[root].kind == RootKind::view && !is_disjoint(root); };
    return first == second || (is_slice(first) && is_slice(second));
}

Result<std::vector<Root>> RootTable::take_used(llvm::Function& entry) && {
    std::vector<std::pair<llvm::Instruction*, std::uint32_t>> calls;
    std::vector<bool> is_used(roots_.size());
    is_used[arguments_root] = true;
    for (llvm::Instruction& instruction : llvm::instructions(entry)) {
        const std::optional<WordCall> call = word_call_of(instruction);
        if (!call) continue;
        calls.emplace_back(&instruction, call->root);
        is_used[call->root] = true;
        if (call->operation == WordOperation::load4 || call->operation == WordOperation::store4) {
            roots_[call->root].words = llvm::alignTo(roots_[call->root].words, quad_bytes / word_bytes);
        }
    }
    std::vector<Root> used;
    std::vector<std::uint32_t> renumbered;
    for (std::uint32_t root = 0; root < size(); ++root) {
        renumbered.push_back(used.size());
        if (is_used[root]) used.push_back(std::move(roots_[root]));
    }
    for (const auto& [call, root] : calls) {
        call->setOperand(0, llvm::ConstantInt::get(call->getOperand(0)->getType(), renumbered[root]));
    }
    LW_TRY(check_sizes(used));
    return used;
}

}  // namespace lanewise::compiler::wgsl
