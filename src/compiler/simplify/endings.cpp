#include "compiler/simplify/endings.hpp"

#include "compiler/symbols.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <array>

namespace lanewise::compiler {

namespace {

struct Assertion {
    llvm::StringLiteral function;
    unsigned condition;  ///< Which argument has its text.
    unsigned letter_bits;
};

/// Those of glibc and musl, Apple, Android, MinGW and Microsoft.
constexpr Assertion assertions[] = {
    {"__assert_fail", 0, 8}, {"__assert_rtn", 3, 8}, {"__assert2", 3, 8}, {"_assert", 0, 8}, {"_wassert", 0, 16}};

/// Parts of functions' names. The first that matches counts.
constexpr auto causes = std::to_array<std::pair<llvm::StringRef, const char*>>({
    {"out_of_range", "an index is out of range"},
    {"?_Xran", "an index is out of range"},
    {"bad_optional_access", "an empty optional was read"},
    {"bad_variant_access", "a variant was read as a type that it does not hold"},
    {"bad_function_call", "an empty function was called"},
    {"assert", "an assertion failed"},
    {"throw", "an exception was thrown"},
    {"Throw", "an exception was thrown"},
    {"?_X", "an exception was thrown"},
});

/// Empty unless `ending` is a failed assertion whose text is a constant.
std::string condition_of(const llvm::CallBase& ending) {
    const auto* assertion = llvm::find_if(
        assertions, [&](const Assertion& each) { return each.function == ending.getCalledOperand()->getName(); });
    llvm::ConstantDataArraySlice letters{};
    if (assertion == std::end(assertions) || assertion->condition >= ending.arg_size() ||
        !llvm::getConstantDataArrayInfo(ending.getArgOperand(assertion->condition), letters, assertion->letter_bits)) {
        return {};
    }
    std::vector<llvm::UTF16> units;
    for (unsigned index = 0; index < letters.Length && letters[index] != 0; ++index) units.push_back(letters[index]);
    if (assertion->letter_bits == 8) return {units.begin(), units.end()};
    std::string condition;
    llvm::convertUTF16ToUTF8String(units, condition);
    return condition;
}

}  // namespace

void end_at_failed_checks(llvm::Module& module) {
    for (const char* name : {"_assert", "_wassert", "_invalid_parameter", "_invalid_parameter_noinfo"}) {
        llvm::Function* report = module.getFunction(name);
        if (report == nullptr || !report->isDeclaration()) continue;
        report->setDoesNotReturn();
        for (const llvm::WeakVH& user : llvm::SmallVector<llvm::WeakVH>(report->users())) {
            auto* call = llvm::dyn_cast_or_null<llvm::CallInst>(user);
            if (call == nullptr || call->getCalledFunction() != report) continue;
            llvm::changeToUnreachable(call->getNextNode());
            llvm::EliminateUnreachableBlocks(*call->getFunction());
        }
    }
}

bool ends_the_program(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || !call->doesNotReturn()) return false;
    // std::unreachable is a promise, not a failure.
    const llvm::Function* callee = call->getCalledFunction();
    return callee == nullptr || !callee->getName().contains("unreachable") ||
           !llvm::is_contained({"std::unreachable()", "std::__libcpp_unreachable()"}, source_name(*callee));
}

std::string describe_ending(const llvm::CallBase& ending) {
    if (const std::string condition = condition_of(ending); !condition.empty()) {
        return "an assertion failed: " + condition;
    }
    for (const auto& [part, cause] : causes) {
        if (ending.getCalledOperand()->getName().contains(part)) return cause;
    }
    return "the kernel aborted";
}

}  // namespace lanewise::compiler
