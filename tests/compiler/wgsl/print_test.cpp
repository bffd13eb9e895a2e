#include "compiler/lower/parsed_ir.hpp"
#include "compiler/wgsl/control/storage_barriers.hpp"
#include "compiler/wgsl/control/structure.hpp"
#include "compiler/wgsl/control/uniformity.hpp"
#include "compiler/wgsl/element_copies.hpp"
#include "compiler/wgsl/late_unpacking.hpp"
#include "compiler/wgsl/launch.hpp"
#include "compiler/wgsl/passes.hpp"
#include "compiler/wgsl/print/print_kernel.hpp"
#include "message/message.hpp"
#include "support/outcome.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::test {
namespace {

namespace wgsl = compiler::wgsl;

/// Root 0 is the arguments, 1 a view, and 2 a shared array. `%same` is an argument, and `%own` the thread's number.
Result<wgsl::Printed> try_to_print(const std::string& body) {
    const ParsedIr ir(R"(
        declare i32 @wgsl.load(i32, i32) memory(inaccessiblemem: read) nounwind willreturn
        declare <4 x i32> @wgsl.load4(i32, i32) memory(inaccessiblemem: read) nounwind willreturn
        declare void @wgsl.store(i32, i32, i32)
        declare void @wgsl.store4(i32, i32, <4 x i32>)
        declare i32 @wgsl.atomic.add(i32, i32, i32)
        declare float @wgsl.builtin.log2.f32(float) memory(none) nounwind willreturn
        declare i32 @lanewise_local_id() memory(none) nounwind willreturn
        declare void @lanewise_barrier() convergent
        declare void @lanewise_subgroup_barrier() convergent
        define void @f() {
        start:
            %same = call i32 @wgsl.load(i32 0, i32 5)
            %own = call i32 @lanewise_local_id()
    )" + body + "\nret void\n}");
    const std::vector<wgsl::Root> roots{{.kind = wgsl::RootKind::arguments, .words = 8},
                                        {.kind = wgsl::RootKind::view, .slot = 16},
                                        {.kind = wgsl::RootKind::shared, .words = 64}};
    const compiler::Kernel kernel{.entry = &ir.function(), .argument_bytes = 32};
    wgsl::mark_storage_barriers(ir.function(), roots);
    wgsl::normalise_control_flow(ir.function());
    const wgsl::Structure structure = LW_TRY(wgsl::structure_control_flow(ir.function(), roots));
    return wgsl::print_kernel(kernel, structure, roots, 64);
}

std::string print(const std::string& body) {
    std::string wgsl = must(try_to_print(body)).text;
    UNSCOPED_INFO(wgsl);
    return wgsl;
}

/// For instructions that define the word `%result`.
std::string print_result(const std::string& body) {
    return print(body + "\ncall void @wgsl.store(i32 1, i32 0, i32 %result)");
}

/// `barrier` runs where `%bound`, which `definition` gives, is not zero.
std::string under(const std::string& definition, const std::string& barrier = "lanewise_barrier") {
    return text(R"(%bound = {}
            %some = icmp ne i32 %bound, 0
            br i1 %some, label %then, label %end
        then:
            call void @{}()
            br label %end
        end:)",
                definition, barrier);
}

TEST_CASE("a value with one use is folded, in the brackets that WGSL needs", "[wgsl]") {
    CHECK(print_result(R"(%sum = add i32 %own, 1
                          %product = mul i32 %sum, 3
                          %less = sub i32 %product, %own
                          %result = shl i32 %less, 2)")
              .contains("view16_store(0u, ((local_id + 1u) * 3u - local_id) << 2u);"));
    CHECK(print_result(R"(%less = icmp slt i32 %own, -2
                          %result = select i1 %less, i32 1, i32 2)")
              .contains("select(2u, 1u, (i32(local_id) < -2i))"));
}

TEST_CASE("a load is not folded past a store", "[wgsl]") {
    const std::string wgsl = print_result(R"(%old = call i32 @wgsl.load(i32 2, i32 1)
                                             %result = add i32 %old, 7
                                             call void @wgsl.store(i32 2, i32 1, i32 9))");
    CHECK(wgsl.find("shared2[1u] + 7u") < wgsl.find("shared2[1u] = 9u"));
}

TEST_CASE("what WGSL refuses in a constant expression is left to run time", "[wgsl]") {
    CHECK(print_result("%result = udiv i32 %own, 0").contains("local_id / at_run_time(0u)"));
    CHECK(print_result("%result = shl i32 %own, 40").contains("local_id << at_run_time(40u)"));
    CHECK(print_result("%result = sub i32 1, 2").contains("at_run_time(1u) - at_run_time(2u)"));
    CHECK(print_result("%result = call i32 @wgsl.load(i32 2, i32 64)").contains("shared2[at_run_time(64u)]"));
    CHECK(print_result(R"(%logarithm = call float @wgsl.builtin.log2.f32(float 0.0)
                          %result = bitcast float %logarithm to i32)")
              .contains("log2(bitcast<f32>(at_run_time(0u)))"));
}

TEST_CASE("a float's literal is exact, and finite", "[wgsl]") {
    const auto print_float = [](const std::string& literal) {
        return print_result(text(R"(%real = uitofp i32 %own to float
                                    %scaled = fmul float %real, {}
                                    %result = bitcast float %scaled to i32)",
                                 literal));
    };
    CHECK(print_float("0x3FB99999A0000000").contains("* 0.1f"));
    CHECK(print_float("-2.0").contains("* -2.0f"));
    CHECK(print_float("0x47EFFFFFE0000000").contains("* 3.4028234663852886e+38f"));
    CHECK(print_float("0x7FF0000000000000").contains("* bitcast<f32>(at_run_time(0x7f800000u))"));
}

TEST_CASE("an unordered comparison is the opposite of an ordered one", "[wgsl]") {
    CHECK(print_result(R"(%real = bitcast i32 %own to float
                          %differs = fcmp une float %real, 1.0
                          %result = zext i1 %differs to i32)")
              .contains("!(bitcast<f32>(local_id) == 1.0f)"));
}

TEST_CASE("phis that swap are assigned at once", "[wgsl]") {
    const std::string wgsl = print(R"(br label %again
        again:
            %a = phi i32 [1, %start], [%b, %again]
            %b = phi i32 [2, %start], [%a, %again]
            %more = icmp ne i32 %a, %own
            br i1 %more, label %again, label %end
        end:)");
    CHECK(wgsl.contains("let next_3 = b_2;\n        b_2 = a_1;\n        a_1 = next_3;"));
}

TEST_CASE("a shared array's elements suit its accesses", "[wgsl]") {
    const std::string quads = R"(%quad = call <4 x i32> @wgsl.load4(i32 1, i32 %own)
                                 call void @wgsl.store4(i32 2, i32 %own, <4 x i32> %quad)
                                 )";
    CHECK(print(quads).contains("shared2: array<vec4u, 16>"));
    CHECK(print(quads + "call void @wgsl.store(i32 2, i32 %own, i32 1)").contains("shared2: array<u32, 64>"));
    CHECK(print(quads + "call i32 @wgsl.atomic.add(i32 2, i32 0, i32 1)").contains("shared2: array<atomic<u32>, 64>"));
    CHECK(must(try_to_print(quads)).workgroup_bytes == 256);
    CHECK(must(try_to_print("")).workgroup_bytes == 0);
}

TEST_CASE("a barrier's condition is broadcast only where WGSL would doubt it", "[wgsl]") {
    CHECK_FALSE(print(under("add i32 %same, 1")).contains("workgroupUniformLoad"));
    CHECK(print(under("call i32 @wgsl.load(i32 1, i32 %same)")).contains("if broadcast(local_id, "));
    CHECK(print(under("call i32 @wgsl.load(i32 2, i32 0)")).contains("if broadcast(local_id, "));
}

TEST_CASE("a branch that threads take apart does not cast doubt on a loop's barrier", "[wgsl]") {
    CHECK_FALSE(print(R"(br label %again
        again:
            %count = phi i32 [0, %start], [%next, %latch]
            call void @lanewise_barrier()
            %mine = icmp ult i32 %own, %count
            br i1 %mine, label %work, label %latch
        work:
            call void @wgsl.store(i32 2, i32 %own, i32 %count)
            br label %latch
        latch:
            %next = add i32 %count, 1
            %more = icmp ult i32 %next, %same
            br i1 %more, label %again, label %end
        end:)")
                    .contains("broadcast"));
}

TEST_CASE("only a barrier between a write to a view and another access orders storage", "[wgsl]") {
    const std::string read = "call i32 @wgsl.load(i32 1, i32 0)\n";
    const std::string write = "call void @wgsl.store(i32 1, i32 %own, i32 1)\n";
    const std::string barrier = "call void @lanewise_barrier()\n";
    const auto count = [](const std::string& body) { return llvm::StringRef(print(body)).count("storageBarrier"); };
    CHECK(count(write + barrier + read) == 1);
    CHECK(count(write + barrier + barrier + write) == 1);
    CHECK(count(read + barrier + write) == 0);
    CHECK(count(read + write + barrier) == 0);
    CHECK(count("br label %again\nagain:\n" + read + barrier + write + barrier +
                "%more = icmp ne i32 %same, 0\nbr i1 %more, label %again, label %end\nend:") == 1);
}

TEST_CASE("a subgroup's barrier is the group's where all threads reach it, and else refused", "[wgsl]") {
    CHECK(print(under("add i32 %same, 1", "lanewise_subgroup_barrier")).contains("workgroupBarrier()"));
    const Error error = error_of(try_to_print(under("lshr i32 %own, 5", "lanewise_subgroup_barrier")));
    CHECK(error.kind() == ErrorKind::unsupported);
    CHECK(error.message().contains("no barrier for one subgroup"));
}

TEST_CASE("a loop without an end still has a break", "[wgsl]") {
    CHECK(print("br label %again\nagain:\nbr label %again\nend:").contains("if false { break; }"));
}

TEST_CASE("loops nested beyond WGSL's limit are refused", "[wgsl]") {
    const auto nest = [](int loops) {
        std::string body = "%more = icmp ne i32 %same, 0\n";
        for (int level = 0; level < loops; ++level) body += text("br label %top{0}\ntop{0}:\n", level);
        for (int level = loops; level-- > 0;)
            body += text("br i1 %more, label %top{0}, label %end{0}\nend{0}:\n", level);
        return try_to_print(body);
    };
    CHECK(nest(50).has_value());
    CHECK(error_of(nest(70)).message().contains("more than 60 deep"));
}

TEST_CASE("a prefetched word is unpacked where it is used", "[wgsl]") {
    const ParsedIr ir(R"(
        declare i32 @wgsl.load(i32, i32)
        define i32 @f(i1 %wanted, i32 %offset) {
        start:
            br i1 %wanted, label %fetch, label %end
        fetch:
            %word = call i32 @wgsl.load(i32 0, i32 0)
            %shifted = lshr i32 %word, %offset
            %half = and i32 %shifted, 65535
            br label %end
        end:
            %fetched = phi i32 [%half, %fetch], [0, %start]
            ret i32 %fetched
        })");
    wgsl::unpack_late(ir.function(), {{.kind = wgsl::RootKind::view}});
    wgsl::run_passes(ir.function(), "adce");
    const std::string code = ir.text();
    CAPTURE(code);
    CHECK(code.contains("phi i32 [ %word, %fetch ], [ 0, %start ]"));
    CHECK(code.contains("phi i32 [ %offset, %fetch ], [ 0, %start ]"));
    CHECK(code.find("end:") < code.find("lshr"));
    CHECK(code.find("lshr") < code.find("65535"));
}

TEST_CASE("a short copy between views becomes a load and a store, and one to a local stays", "[wgsl]") {
    const ParsedIr ir(R"(define void @f(ptr %slot) {
        %local = alloca [16 x i8]
        %from = call ptr @lanewise_view(ptr %slot, i32 0)
        %to = getelementptr i8, ptr %from, i64 64
        call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 16, i1 false)
        call void @llvm.memcpy.p0.p0.i64(ptr align 16 %local, ptr align 16 %from, i64 16, i1 false)
        ret void })");
    wgsl::expand_element_copies(ir.function());
    CHECK(ir.text().contains("store <4 x i32> %1, ptr %to, align 16"));
    CHECK(ir.all<llvm::MemCpyInst>().size() == 1);
}

TEST_CASE("inline PTX is refused, and the hints for dependent launch are dropped", "[wgsl]") {
    const ParsedIr hinted("define void @f() { call void @lanewise_wait_for_previous_launch()\nret void }");
    must(wgsl::remove_foreign_operations(hinted.function()));
    CHECK(hinted.all<llvm::CallInst>().empty());

    const ParsedIr foreign(R"(define void @f() { call void asm "membar.gl;", ""() ret void })");
    CHECK(error_of(wgsl::remove_foreign_operations(foreign.function())).kind() == ErrorKind::unsupported);
}

}  // namespace
}  // namespace lanewise::test
