#include "compiler/wgsl/constant_offsets.hpp"

#include "compiler/lower/parsed_ir.hpp"

namespace lanewise::test {
namespace {

TEST_CASE("a constant is added to an index beside each access, and other arithmetic stays hoisted", "[wgsl]") {
    ParsedIr ir(R"(declare i32 @wgsl.load(i32, i32)
        define void @f(i32 %base, i32 %step) {
        entry:
        %near = add i32 %base, 16
        %far = add i32 %base, %step
        br label %loop
        loop:
        %a = call i32 @wgsl.load(i32 0, i32 %near)
        %b = call i32 @wgsl.load(i32 1, i32 %near)
        %c = call i32 @wgsl.load(i32 0, i32 %far)
        br label %loop })");
    compiler::wgsl::sink_constant_offsets(ir.function());
    const std::string text = ir.text();
    const auto [before, loop] = llvm::StringRef(text).split("loop:");
    CHECK(before.count("add i32") == 1);
    CHECK(before.contains("%far = add"));
    CHECK(loop.count("add i32 %base, 16") == 2);
}

}  // namespace
}  // namespace lanewise::test
