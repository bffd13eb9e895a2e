#include "compiler/wgsl/speculate_loads.hpp"

#include "compiler/lower/parsed_ir.hpp"

namespace lanewise::test {
namespace {

using namespace compiler::wgsl;

/// How many blocks are left of a load under a branch, with `beside` next to it and `after` using it.
std::size_t blocks_left(const std::string& weights, const std::string& beside,
                        const std::string& after = "ret i32 %x") {
    ParsedIr ir(R"(declare i32 @wgsl.load(i32, i32)
        declare void @wgsl.store(i32, i32, i32)
        !0 = !{!"branch_weights", i32 2000, i32 1}
        define i32 @f(i1 %fits, i32 %i) {
        head:
        br i1 %fits, label %arm, label %tail)" +
                weights + R"(
        arm:
        %word = call i32 @wgsl.load(i32 0, i32 %i)
        )" + beside +
                R"(
        br label %tail
        tail:
        %x = phi i32 [%word, %arm], [0, %head]
        )" + after +
                "}");
    speculate_checked_loads(ir.function(), {Root{.kind = RootKind::view}});
    const std::string after_pass = ir.text();
    CHECK(after_pass.contains("select i1 %fits, i32 %word, i32 0") == !after_pass.contains("br i1 %fits, label %arm"));
    return ir.function().size();
}

TEST_CASE("a checked load becomes a choice, and no other branch does", "[wgsl]") {
    const std::string likely = ", !prof !0";
    CHECK(blocks_left(likely, "") == 1);
    CHECK(blocks_left("", "") == 3);
    CHECK(blocks_left(likely, "call void @wgsl.store(i32 0, i32 %i, i32 1)") == 3);
    CHECK(blocks_left(likely, "", "br label %next\n next: %kept = phi i32 [%x, %tail]\n ret i32 %kept") == 4);
}

}  // namespace
}  // namespace lanewise::test
