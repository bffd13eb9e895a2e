// The passes that reshape loops for every target.

#include "compiler/lower/checked_once.hpp"
#include "compiler/lower/parsed_ir.hpp"
#include "compiler/lower/reducible.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace lanewise::test {
namespace {

using compiler::Placeholder;

/// The conditions of the checks in a loop over a view, once it has been versioned.
std::vector<std::string> conditions_in_loop(const std::string& before, const std::string& inside) {
    ParsedIr ir(R"(define float @f(ptr %p, i1 %fits, i64 %n) {
        entry:
        )" + before +
                R"(
        br label %loop
        loop:
        %i = phi i64 [0, %entry], [%next, %loop]
        %e = call ptr @lanewise_checked(ptr %p, i1 %fits, i64 4)
        %x = load float, ptr %e
        )" + inside +
                R"(
        %next = add i64 %i, 1
        %more = icmp ult i64 %next, %n
        br i1 %more, label %loop, label %exit
        exit:
        ret float %x })");
    compiler::version_loops_checked_once(ir.function());
    INFO(ir.text());
    std::vector<std::string> conditions;
    for (const llvm::CallInst* check : compiler::calls_to(ir.function(), Placeholder::checked)) {
        const llvm::Value* condition = check->getArgOperand(1);
        conditions.push_back(condition == llvm::ConstantInt::getTrue(ir.context) ? "true" : condition->getName().str());
    }
    llvm::sort(conditions);
    return conditions;
}

TEST_CASE("a loop over a view that was checked once gets a copy with no check", "[lower]") {
    using Names = std::vector<std::string>;
    const std::string require = "call void @lanewise_require(i1 %fits, ptr null)";
    CHECK(conditions_in_loop(require, "") == Names{"fits", "true"});
    CHECK(conditions_in_loop("", "") == Names{"fits"});
    CHECK(conditions_in_loop(require, "call void @lanewise_wait_for_previous_launch()") == Names{"fits"});
}

TEST_CASE("a cycle with two ways in becomes a loop", "[lower]") {
    ParsedIr ir(R"(define i32 @f(i32 %start) {
        entry:
        switch i32 %start, label %first [i32 1, label %second]
        first:
        %a = phi i32 [%start, %entry], [%next, %second]
        br label %second
        second:
        %b = phi i32 [7, %entry], [%a, %first]
        %next = add i32 %b, 1
        %more = icmp ult i32 %next, 100
        br i1 %more, label %first, label %exit
        exit:
        ret i32 %next })");
    compiler::make_reducible(ir.function());
    INFO(ir.text());
    const llvm::LoopInfo loops{llvm::DominatorTree(ir.function())};
    llvm::ReversePostOrderTraversal<const llvm::Function*> order(&ir.function());
    CHECK_FALSE(llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops));
    CHECK(loops.getTopLevelLoops().size() == 1);
}

}  // namespace
}  // namespace lanewise::test
