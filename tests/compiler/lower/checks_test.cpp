#include "compiler/lower/checks.hpp"

#include "compiler/lower/parsed_ir.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::test {
namespace {

using compiler::lower_checks;

TEST_CASE("a kernel whose checks cannot fail gets no site, branch or report", "[lower]") {
    ParsedIr ir(R"(define void @f(ptr %p) {
        %e = call ptr @lanewise_checked(ptr %p, i1 true, i64 4)
        store i32 1, ptr %e
        ret void })");
    CHECK(lower_checks(ir.function()).empty());
    CHECK(ir.function().getInstructionCount() == 2);
    CHECK(ir.text().contains("store i32 1, ptr %p"));
}

TEST_CASE("sites are numbered against program order, and meet in one report", "[lower]") {
    ParsedIr ir(R"(@what = constant [6 x i8] c"first\00"
        define void @f(ptr %p, i1 %a, i1 %b) {
        call void @lanewise_require(i1 %a, ptr @what)
        %e = call ptr @lanewise_checked(ptr %p, i1 %b, i64 4)
        ret void })");
    const auto sites = lower_checks(ir.function());
    REQUIRE(sites.size() == 2);
    CHECK(sites[0].what == "an index is out of range");
    CHECK(sites[1].what == "first");
    CHECK(ir.text().contains("select i1 %a, i32 0, i32 2"));
    CHECK(ir.text().contains("select i1 %b, i32 0, i32 1"));
    CHECK(ir.function().size() == 1);
    CHECK(ir.module->getFunction("lanewise_report")->getNumUses() == 1);
}

TEST_CASE("accesses under one guard share a branch, unless a store between them may overlap", "[lower]") {
    const auto blocks_of_loads = [](const std::string& between) {
        ParsedIr ir(R"(define float @f(ptr %p, ptr %other, i1 %ok) {
            %own = alloca float
            %e = call ptr @lanewise_checked(ptr %p, i1 %ok, i64 8)
            %x = load float, ptr %e
            )" + between +
                    R"(
            %second = getelementptr i8, ptr %e, i64 4
            %y = load float, ptr %second
            %sum = fadd float %x, %y
            ret float %sum })");
        lower_checks(ir.function());
        CHECK(ir.text().contains("[ 0.000000e+00,"));
        const auto loads = ir.all<llvm::LoadInst>();
        return loads[0]->getParent() == loads[1]->getParent() ? 1 : 2;
    };
    CHECK(blocks_of_loads("%unrelated = fmul float %x, %x") == 1);
    CHECK(blocks_of_loads("store float %x, ptr %other") == 2);
    CHECK(blocks_of_loads("store float %x, ptr %e") == 2);
}

TEST_CASE("a check follows its pointer through selects and phis, with no sink", "[lower]") {
    ParsedIr ir(R"(define i32 @f(ptr %p, ptr %q, i1 %ok, i1 %which, i1 %again) {
        start:
        %e = call ptr @lanewise_checked(ptr %p, i1 %ok, i64 4)
        br label %loop
        loop:
        %carried = phi ptr [ %q, %start ], [ %chosen, %loop ]
        %chosen = select i1 %which, ptr %e, ptr %carried
        br i1 %again, label %loop, label %end
        end:
        %value = load i32, ptr %chosen
        ret i32 %value })");
    lower_checks(ir.function());
    CHECK(ir.text().contains("select i1 %which, i1 %ok, i1 %"));
    CHECK(ir.text().contains("phi i1 [ true, %start ]"));
    CHECK(ir.all<llvm::AllocaInst>().empty());
}

TEST_CASE("a pointer that is stored leads to a cleared sink, and one that is compared is not poison", "[lower]") {
    ParsedIr ir(R"(define i1 @f(ptr %p, ptr %slot, i64 %i, i1 %ok) {
        %address = getelementptr inbounds nuw [24 x i8], ptr %p, i64 %i
        %e = call ptr @lanewise_checked(ptr %address, i1 %ok, i64 24)
        store ptr %e, ptr %slot
        %same = icmp eq ptr %e, %p
        ret i1 %same })");
    lower_checks(ir.function());
    CHECK(ir.text().contains("%sink = alloca i8, i64 24, align 8"));
    CHECK(ir.text().contains("select i1 %ok, ptr %address, ptr %sink"));
    CHECK(ir.all<llvm::MemSetInst>().size() == 1);
    CHECK(ir.text().contains("icmp eq ptr %address, %p"));
    CHECK_FALSE(ir.text().contains("inbounds"));
}

}  // namespace
}  // namespace lanewise::test
