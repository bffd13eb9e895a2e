#include "compiler/analysis/divergence.hpp"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <catch2/catch_test_macros.hpp>

#include <string>

namespace lanewise::compiler {
namespace {

/// The block whose branch makes a barrier in `body` divergent, or nothing. `%id` varies, and `%n` and `%data` do not.
std::string culprit_in(const std::string& body) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic problem;
    const std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(R"(
        declare i32 @lanewise_local_id()
        declare i32 @lanewise_shuffle(i32, i32, i32)
        declare void @lanewise_barrier()
        define void @kernel(ptr %data, i32 %n) {
        entry:
          %local = alloca [64 x i32]
          %id = call i32 @lanewise_local_id()
          %is_first = icmp eq i32 %id, 0
        )" + body + "}",
                                                                           problem, context);
    INFO(problem.getMessage().str());
    REQUIRE(module != nullptr);
    REQUIRE_FALSE(llvm::verifyModule(*module, &llvm::errs()));
    const llvm::Instruction* condition = nullptr;
    if (find_divergent_barrier(*module->getFunction("kernel"), &condition) == nullptr) return "";
    return condition->getParent()->getName().str();
}

/// Whether a barrier is refused under the `%value` that `code` computes.
bool is_refused(const std::string& code) {
    return !culprit_in(code + R"(
          %skips = icmp eq i32 %value, 0
          br i1 %skips, label %end, label %wait
        wait:
          call void @lanewise_barrier()
          br label %end
        end:
          ret void)")
                .empty();
}

/// A loop that runs `bound` times, with `work` in it.
std::string loop_until(const std::string& bound, const std::string& work) {
    return R"(br label %loop
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          %next = add i32 %i, 1
          )" +
           work + "\n%more = icmp ult i32 %next, " + bound + "\nbr i1 %more, label %loop, label %after\nafter:\n";
}

std::string choice(const std::string& first, const std::string& second) {
    return "br i1 %is_first, label %arm, label %join\narm:\nbr label %join\njoin:\n%value = phi i32 [" + first +
           ", %entry], [" + second + ", %arm]";
}

TEST_CASE("a barrier under what depends on the thread's index is found", "[divergence]") {
    CHECK(is_refused("%value = mul i32 %id, %n"));
    CHECK(is_refused("%at = getelementptr i32, ptr %data, i32 %id\n%value = load i32, ptr %at"));
    CHECK(is_refused("%value = atomicrmw add ptr %data, i32 1 monotonic"));
    CHECK(is_refused(choice("0", "%n")));
    CHECK(is_refused(loop_until("%id", "%value = xor i32 %i, %n")));
    CHECK(culprit_in(loop_until("%id", "call void @lanewise_barrier()") + "ret void") == "loop");
}

TEST_CASE("a barrier under what is uniform, or not proved divergent, is allowed", "[divergence]") {
    CHECK_FALSE(is_refused("%at = getelementptr i32, ptr %data, i32 %n\n%value = load i32, ptr %at"));
    CHECK_FALSE(is_refused("%at = getelementptr i32, ptr %local, i32 %id\n%value = load i32, ptr %at"));
    CHECK_FALSE(is_refused("%value = call i32 @lanewise_shuffle(i32 0, i32 %id, i32 0)"));
    CHECK_FALSE(is_refused(choice("%n", "%n")));
    CHECK_FALSE(is_refused(loop_until("%id", "%value = add i32 %n, 1")));
    CHECK_FALSE(is_refused(loop_until("%n", "%value = xor i32 %i, %n")));
}

TEST_CASE("an early return counts against a barrier, and a path that cannot be taken does not", "[divergence]") {
    const auto leaving_by = [](const std::string& exit) {
        return "br i1 %is_first, label %out, label %wait\nout:\n" + exit +
               "\nwait:\ncall void @lanewise_barrier()\nret void";
    };
    CHECK(culprit_in(leaving_by("ret void")) == "entry");
    CHECK(culprit_in(leaving_by("unreachable")).empty());
}

TEST_CASE("a loop with two ways in is divergent only if threads choose differently", "[divergence]") {
    const auto entered_by = [](const std::string& condition) {
        return "%is_short = icmp eq i32 %n, 1\nbr i1 " + condition + R"(, label %top, label %middle
        top:
          call void @lanewise_barrier()
          br label %middle
        middle:
          %again = load i1, ptr %data
          br i1 %again, label %top, label %end
        end:
          ret void)";
    };
    CHECK(culprit_in(entered_by("%is_first")) == "entry");
    CHECK(culprit_in(entered_by("%is_short")).empty());
}

}  // namespace
}  // namespace lanewise::compiler
