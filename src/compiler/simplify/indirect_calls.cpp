#include "compiler/simplify/indirect_calls.hpp"

#include "compiler/analysis/points_to.hpp"
#include "compiler/simplify/throws.hpp"
#include "compiler/simplify/virtual_thunks.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace lanewise::compiler {

namespace {

/// Numbers are multiples of this, since an odd pointer to a member function stands for a virtual one.
constexpr std::uint64_t number_spacing = 2;

using Numbers = llvm::MapVector<llvm::Function*, llvm::ConstantInt*>;

struct IndirectCall {
    llvm::CallInst* call;
    std::vector<llvm::Function*> callees;
};

bool are_functions(const Pointees& pointees) {
    const auto is_function = [](const auto& pointee) {
        return llvm::isa<llvm::Function>(pointee.first) && pointee.second == Offsets{};
    };
    return !pointees.empty() && !pointees.foreign && !pointees.data && llvm::all_of(pointees.objects, is_function);
}

/// Whether it takes a function's address for a place in the virtual table of an object that has none.
bool reads_absent_table(const llvm::Instruction& instruction, const PointsTo& points_to) {
    namespace pattern = llvm::PatternMatch;
    llvm::Value* table = nullptr;
    llvm::Value* place = nullptr;
    if (!pattern::match(&instruction,
                        pattern::m_Load(pattern::m_PtrAdd(pattern::m_Value(table), pattern::m_Value(place)))))
        return false;
    // Apple's ABI takes only the lower half.
    llvm::Value* whole = place;
    pattern::match(place, pattern::m_And(pattern::m_Value(whole), pattern::m_ConstantInt()));
    return llvm::isa<llvm::LoadInst>(table) && are_functions(points_to.of(*whole)) &&
           points_to.of(*table).objects.empty();
}

/// A call through a pointer to a member tests its lowest bit, and if that is set takes the object's first bytes for
/// a virtual table. Where no member is virtual that path must go, or it would count as following a foreign pointer.
/// On Arm and WebAssembly the bit is in another word, so there the path is known by what it reads.
void rule_out_virtual_members(llvm::Function& entry, Simplifier& simplifier) {
    namespace pattern = llvm::PatternMatch;
    const PointsTo points_to(entry);
    llvm::SetVector<llvm::Function*> changed;
    for (llvm::Function& function : *entry.getParent()) {
        for (llvm::Instruction& test : llvm::instructions(function)) {
            const bool takes_lowest_bit = pattern::match(&test, pattern::m_And(pattern::m_Value(), pattern::m_One())) ||
                                          (llvm::isa<llvm::TruncInst>(test) && test.getType()->isIntegerTy(1));
            if (takes_lowest_bit && are_functions(points_to.of(*test.getOperand(0)))) {
                test.replaceAllUsesWith(llvm::Constant::getNullValue(test.getType()));
            } else if (reads_absent_table(test, points_to)) {
                llvm::IRBuilder<> builder(&test);
                builder.CreateAssumption(builder.getFalse());
            } else {
                continue;
            }
            changed.insert(&function);
        }
    }
    for (llvm::Function* function : changed) simplifier.simplify(*function);
}

std::vector<IndirectCall> find_indirect_calls(llvm::Function& entry, const Numbers& numbers) {
    std::vector<IndirectCall> calls;
    std::optional<PointsTo> points_to;
    for (llvm::Function& function : *entry.getParent()) {
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
            if (call == nullptr || call->isInlineAsm() || call->getCalledFunction() != nullptr) continue;
            if (!points_to) points_to.emplace(entry);
            const Pointees pointees = points_to->of(*call->getCalledOperand());
            if (pointees.foreign) continue;
            calls.push_back({call, {}});
            for (llvm::Function* callee : llvm::make_first_range(numbers)) {
                const bool fits = callee->getFunctionType() == call->getFunctionType();
                if (fits && pointees.objects.contains(callee)) calls.back().callees.push_back(callee);
            }
        }
    }
    return calls;
}

void expand(const IndirectCall& indirect, const Numbers& numbers) {
    llvm::CallInst& call = *indirect.call;
    llvm::BasicBlock* before = call.getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(&call);
    before->getTerminator()->eraseFromParent();
    llvm::IRBuilder<> builder(&call);
    llvm::PHINode* result = call.use_empty() ? nullptr : builder.CreatePHI(call.getType(), indirect.callees.size() + 1);
    const auto start_case = [&] {
        builder.SetInsertPoint(llvm::BasicBlock::Create(call.getContext(), "callee", call.getFunction(), after));
        return builder.GetInsertBlock();
    };
    const auto end_case = [&](llvm::Value* value) {
        if (result != nullptr) result->addIncoming(value, builder.GetInsertBlock());
        builder.CreateBr(after);
    };

    llvm::BasicBlock* otherwise = start_case();
    create_fault(builder, "a call went through a pointer to no function");
    end_case(result != nullptr ? create_zero(builder, call.getType()) : nullptr);
    builder.SetInsertPoint(before);
    llvm::SwitchInst* choice =
        builder.CreateSwitch(builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty()), otherwise);
    for (llvm::Function* callee : indirect.callees) {
        choice->addCase(numbers.lookup(callee), start_case());
        auto* direct = builder.Insert(llvm::cast<llvm::CallInst>(call.clone()));
        direct->setCalledFunction(callee);
        direct->setNotConvergent();
        direct->setTailCallKind(llvm::CallInst::TCK_None);
        end_case(direct);
    }
    if (result != nullptr) call.replaceAllUsesWith(result);
    call.eraseFromParent();
}

}  // namespace

bool resolve_indirect_calls(llvm::Function& entry, Simplifier& simplifier) {
    bypass_virtual_thunks(entry);
    Numbers numbers;
    llvm::IntegerType* word = llvm::Type::getInt64Ty(entry.getContext());
    for (llvm::Function& function : *entry.getParent()) {
        if (!function.hasAddressTaken()) continue;
        numbers.insert({&function, llvm::ConstantInt::get(word, (numbers.size() + 1) * number_spacing)});
    }
    if (!numbers.empty()) rule_out_virtual_members(entry, simplifier);
    const std::vector<IndirectCall> calls = find_indirect_calls(entry, numbers);
    for (const IndirectCall& call : calls) expand(call, numbers);
    for (const auto& [function, number] : numbers) {
        function->replaceUsesWithIf(llvm::ConstantExpr::getIntToPtr(number, function->getType()), [](llvm::Use& use) {
            const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
            return call == nullptr || !call->isCallee(&use);
        });
    }
    return !numbers.empty() || !calls.empty();
}

}  // namespace lanewise::compiler
