#include "compiler/analysis/points_to.hpp"

#include "compiler/placeholder.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

namespace lanewise::compiler {

namespace {

constexpr std::int64_t pointer_bytes = 8;
/// Offsets are kept below this, so that sums of them cannot overflow.
constexpr std::int64_t max_offset = std::int64_t{1} << 40;

std::int64_t modulo(std::int64_t value, std::int64_t stride) {
    return stride == 0 ? value : (value % stride + stride) % stride;
}

Offsets offsets(std::int64_t first, std::int64_t stride) {
    if (first <= -max_offset || first >= max_offset || stride >= max_offset) return {0, 1};
    return {modulo(first, stride), stride};
}

Offsets operator+(Offsets a, Offsets b) { return offsets(a.first + b.first, std::gcd(a.stride, b.stride)); }

bool may_coincide(Offsets a, Offsets b) { return modulo(a.first - b.first, std::gcd(a.stride, b.stride)) == 0; }

/// Returns whether `into` grew.
bool merge(Pointees& into, const Pointees& more) {
    bool grew = (more.foreign && !into.foreign) || (more.data && !into.data);
    into.foreign |= more.foreign;
    into.data |= more.data;
    for (const auto& [object, at] : more.objects) {
        const auto [known, is_new] = into.objects.insert({object, at});
        const Offsets old = known->second;
        known->second = offsets(old.first, std::gcd(std::gcd(old.stride, at.stride), old.first - at.first));
        grew = grew || is_new || known->second != old;
    }
    return grew;
}

Pointees start_of(const llvm::Value& object) {
    Pointees pointees;
    pointees.objects.insert({&object, {}});
    return pointees;
}

Pointees shifted(Pointees pointees, Offsets by) {
    for (auto& [object, at] : pointees.objects) at = at + by;
    return pointees;
}

Offsets offsets_of(const llvm::GEPOperator& step, const llvm::DataLayout& layout) {
    llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scales;
    llvm::APInt constant(64, 0);
    if (!step.collectOffset(layout, 64, scales, constant)) return {0, 1};
    std::int64_t stride = 0;
    for (const auto& [index, scale] : scales) stride = std::gcd(stride, scale.abs().getLimitedValue(max_offset));
    return offsets(constant.getSExtValue(), stride);
}

bool can_hold_pointer(llvm::Type* type, const llvm::DataLayout& layout) {
    return type->isSized() && !type->isFPOrFPVectorTy() && layout.getTypeStoreSize(type) >= pointer_bytes;
}

/// Where in a value of `type` a pointer may lie.
Offsets slots_in(llvm::Type* type, const llvm::DataLayout& layout) {
    return {0, layout.getTypeStoreSize(type) > pointer_bytes ? pointer_bytes : 0};
}

}  // namespace

PointsTo::PointsTo(const llvm::Function& entry) : arguments_(entry.getArg(0)), layout_(entry.getDataLayout()) {
    const llvm::Module& module = *entry.getParent();
    values_[arguments_] = start_of(*arguments_);
    for (const llvm::GlobalVariable& global : module.globals()) {
        if (global.hasInitializer()) seed(global, *global.getInitializer(), 0);
    }
    settle(module);
    for (auto& [value, pointees] : values_) {
        if (value->getType()->isPointerTy() && pointees.data && pointees.objects.empty()) pointees.foreign = true;
    }
    settle(module);
}

Pointees PointsTo::of(const llvm::Value& value) const {
    if (llvm::isa<llvm::GlobalValue>(value)) return start_of(value);
    // An odd number is how a pointer to a member function names a virtual one.
    if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(&value)) return {.data = number->getValue()[0]};
    if (llvm::isa<llvm::ConstantExpr>(value)) return derive(llvm::cast<llvm::Operator>(value));
    if (const auto* aggregate = llvm::dyn_cast<llvm::ConstantAggregate>(&value)) {
        Pointees pointees;
        for (const llvm::Value* part : aggregate->operands()) merge(pointees, of(*part));
        return pointees;
    }
    return values_.lookup(&value);
}

void PointsTo::settle(const llvm::Module& module) {
    do {
        changed_ = false;
        for (const llvm::Function& function : module) {
            for (const llvm::Instruction& instruction : llvm::instructions(function)) visit(instruction);
        }
    } while (changed_);
}

void PointsTo::seed(const llvm::GlobalVariable& global, const llvm::Constant& part, std::int64_t offset) {
    if (!can_hold_pointer(part.getType(), layout_)) return;
    if (!llvm::isa<llvm::ConstantAggregate>(part)) {
        if (const Pointees held = of(part); !held.empty()) merge(contents_[&global][{offset, 0}], held);
        return;
    }
    auto* structure = llvm::dyn_cast<llvm::StructType>(part.getType());
    for (unsigned index = 0; index < part.getNumOperands(); ++index) {
        const llvm::Constant& element = *part.getAggregateElement(index);
        const std::uint64_t within = structure != nullptr ? layout_.getStructLayout(structure)->getElementOffset(index)
                                                          : layout_.getTypeAllocSize(element.getType()) * index;
        seed(global, element, offset + static_cast<std::int64_t>(within));
    }
}

void PointsTo::visit(const llvm::Instruction& instruction) {
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
        visit_call(*call);
    } else if (const auto* write = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
        store(*write->getPointerOperand(), *write->getValueOperand());
    } else if (const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&instruction)) {
        if (exit->getReturnValue() != nullptr)
            changed_ |= merge(results_[exit->getFunction()], of(*exit->getReturnValue()));
    } else if (llvm::isa<llvm::AllocaInst>(instruction)) {
        add(instruction, start_of(instruction));
    } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
        const llvm::Value& stored = *instruction.getOperand(instruction.getNumOperands() - 1);
        store(*instruction.getOperand(0), stored);
        add(instruction, load(*instruction.getOperand(0), stored.getType()));
    } else if (can_hold_pointer(instruction.getType(), layout_)) {
        add(instruction, llvm::isa<llvm::LoadInst>(instruction)
                             ? load(*instruction.getOperand(0), instruction.getType())
                             : derive(llvm::cast<llvm::Operator>(instruction)));
    }
}

void PointsTo::visit_call(const llvm::CallBase& call) {
    const std::optional<Placeholder> placeholder = placeholder_of(call);
    if (const auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(&call)) {
        copy(*transfer->getRawDest(), *transfer->getRawSource(), *transfer->getLength());
    } else if (placeholder == Placeholder::view || placeholder == Placeholder::shared || call.isInlineAsm()) {
        if (can_hold_pointer(call.getType(), layout_)) add(call, start_of(call));
    } else if (placeholder == Placeholder::checked) {
        add(call, of(*call.getArgOperand(0)));
    } else if (llvm::isa<llvm::IntrinsicInst>(call)) {
        if (!can_hold_pointer(call.getType(), layout_)) return;
        for (const llvm::Value* argument : call.args()) add(call, shifted(of(*argument), {0, 1}));
    } else {
        for (const auto& [object, at] : of(*call.getCalledOperand()).objects) {
            const auto* callee = llvm::dyn_cast<llvm::Function>(object);
            if (callee == nullptr || callee->isDeclaration() || callee->getFunctionType() != call.getFunctionType())
                continue;
            for (const llvm::Argument& parameter : callee->args())
                add(parameter, of(*call.getArgOperand(parameter.getArgNo())));
            add(call, results_.lookup(callee));
        }
    }
}

Pointees PointsTo::derive(const llvm::Operator& operation) const {
    if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(&operation)) {
        return shifted(of(*step->getPointerOperand()), offsets_of(*step, layout_));
    }
    if (operation.getOpcode() == llvm::Instruction::Sub) return shifted(of(*operation.getOperand(0)), {0, 1});
    Pointees pointees{.data = operation.getOpcode() == llvm::Instruction::IntToPtr};
    for (const llvm::Value* operand : operation.operands()) merge(pointees, of(*operand));
    return llvm::Instruction::isBinaryOp(operation.getOpcode()) ? shifted(pointees, {0, 1}) : pointees;
}

Pointees PointsTo::load(const llvm::Value& address, llvm::Type* type) const {
    Pointees loaded;
    if (!can_hold_pointer(type, layout_)) return loaded;
    for (const auto& [object, at] : of(address).objects) {
        if (is_written_by_host(*object)) (type->isPtrOrPtrVectorTy() ? loaded.foreign : loaded.data) = true;
        const auto cells = contents_.find(object);
        if (cells == contents_.end()) continue;
        for (const auto& [place, held] : cells->second) {
            if (may_coincide(place, at + slots_in(type, layout_))) merge(loaded, held);
        }
    }
    return loaded;
}

void PointsTo::store(const llvm::Value& address, const llvm::Value& value) {
    if (!can_hold_pointer(value.getType(), layout_)) return;
    Pointees stored = of(value);
    stored.data |= !value.getType()->isPointerTy() && !llvm::isa<llvm::Constant>(value);
    if (stored.empty()) return;
    for (const auto& [object, at] : of(address).objects) {
        changed_ |= merge(contents_[object][at + slots_in(value.getType(), layout_)], stored);
    }
}

void PointsTo::copy(const llvm::Value& destination, const llvm::Value& source, const llvm::Value& length) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(&length);
    const auto bytes =
        static_cast<std::int64_t>(constant != nullptr ? constant->getLimitedValue(max_offset) : max_offset);
    // What is copied, by its distance from the start of the copy.
    std::vector<std::pair<Offsets, Pointees>> copied;
    for (const auto& [object, from] : of(source).objects) {
        if (is_written_by_host(*object)) copied.emplace_back(Offsets{0, 1}, Pointees{.data = true});
        for (const auto& [place, held] : contents_[object]) {
            Offsets distance = place + Offsets{-from.first, from.stride};
            if (distance.first < 0 || distance.first >= bytes) continue;
            if (distance.stride >= bytes) distance.stride = 0;
            // Copies of unknown length could pass an exact offset to and fro for ever, growing it each time.
            if (constant == nullptr && distance.stride == 0) distance.stride = pointer_bytes;
            copied.emplace_back(distance, held);
        }
    }
    for (const auto& [object, to] : of(destination).objects) {
        for (const auto& [distance, held] : copied) changed_ |= merge(contents_[object][to + distance], held);
    }
}

void PointsTo::add(const llvm::Value& value, const Pointees& more) {
    if (!more.empty()) changed_ |= merge(values_[&value], more);
}

bool PointsTo::is_written_by_host(const llvm::Value& object) const {
    return &object == arguments_ || placeholder_of(object) == Placeholder::view;
}

}  // namespace lanewise::compiler
