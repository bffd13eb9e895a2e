// The passes whose output is plain IR, checked with no GPU by running that output on the host.

#include "compiler/lower/parsed_ir.hpp"
#include "compiler/ptx/entry.hpp"
#include "compiler/ptx/memory_intrinsics.hpp"
#include "compiler/ptx/packed_phis.hpp"
#include "compiler/ptx/wide_accesses.hpp"
#include "compiler/ptx/wide_numbers.hpp"
#include "message/message.hpp"

#include <llvm-c/ExecutionEngine.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/TargetSelect.h>

#include <array>
#include <cstring>
#include <random>

namespace lanewise::test {
namespace {

using namespace compiler::ptx;

template <class Signature>
class HostFunction {
public:
    explicit HostFunction(ParsedIr& ir) {
        CAPTURE(ir.text());
        llvm::InitializeNativeTarget();
        llvm::InitializeNativeTargetAsmPrinter();
        LLVMLinkInMCJIT();
        char* problem = nullptr;
        if (LLVMCreateJITCompilerForModule(&engine_, llvm::wrap(ir.module.release()), 0, &problem) != 0) FAIL(problem);
        run = reinterpret_cast<Signature*>(LLVMGetFunctionAddress(engine_, "f"));
        REQUIRE(run != nullptr);
    }
    HostFunction(const HostFunction&) = delete;
    HostFunction& operator=(const HostFunction&) = delete;
    ~HostFunction() { LLVMDisposeExecutionEngine(engine_); }

    Signature* run = nullptr;

private:
    LLVMExecutionEngineRef engine_ = nullptr;
};

struct alignas(16) Bytes : std::array<std::uint8_t, 1024> {
    Bytes() { std::ranges::generate(*this, std::mt19937(1)); }
};

TEST_CASE("expanded memmove and memset match the C library's", "[ptx]") {
    std::mt19937 random(2);
    for (const std::size_t alignment : {1, 2, 16}) {
        for (const std::string length : {"%n", "0", "23", "256", "301"}) {
            ParsedIr ir(text(R"(define void @f(ptr %to, ptr %from, ptr %fill, i8 %byte, i64 %n) {{
                call void @llvm.memmove.p0.p0.i64(ptr align {0} %to, ptr align {0} %from, i64 {1}, i1 false)
                call void @llvm.memset.p0.i64(ptr align {0} %fill, i8 %byte, i64 {1}, i1 false)
                ret void }})",
                             alignment, length));
            expand_memory_intrinsics(ir.function());
            CHECK(ir.all<llvm::CallInst>().empty());
            const HostFunction<void(void*, void*, void*, std::uint8_t, std::size_t)> expanded(ir);
            for (int trial = 0; trial < 50; ++trial) {
                const std::size_t bytes = length == "%n" ? random() % 70 : std::stoul(length);
                const std::size_t to = random() % 5 * alignment;
                const std::size_t from = random() % 5 * alignment;
                Bytes found;
                Bytes expected;
                expanded.run(&found[to], &found[from], &found[512], 0xA7, bytes);
                std::memmove(&expected[to], &expected[from], bytes);
                std::memset(&expected[512], 0xA7, bytes);
                CAPTURE(alignment, length, bytes, to, from);
                REQUIRE((found == expected));
            }
        }
    }
}

TEST_CASE("conversions of 128-bit integers round as the host's do", "[ptx]") {
    struct Numbers {
        __int128 integer, from_double;
        double as_double;
        float as_float, unsigned_as_float;
    };
    ParsedIr ir(R"(%Numbers = type { i128, i128, double, float, float }
        define void @f(ptr %p) {
        %x = load i128, ptr %p
        %double = sitofp i128 %x to double
        %float = sitofp i128 %x to float
        %unsigned = uitofp i128 %x to float
        %part = fmul double %double, 0.375
        %back = fptosi double %part to i128
        %1 = insertvalue %Numbers poison, i128 %back, 1
        %2 = insertvalue %Numbers %1, double %double, 2
        %3 = insertvalue %Numbers %2, float %float, 3
        %4 = insertvalue %Numbers %3, float %unsigned, 4
        store %Numbers %4, ptr %p
        ret void })");
    inline_wide_conversions(ir.function());
    const HostFunction<void(Numbers*)> convert(ir);
    std::mt19937_64 random(3);
    for (int trial = 0; trial < 3000; ++trial) {
        // Every third value lies on, or just beside, a tie between two floats or two doubles.
        const unsigned __int128 tie = (static_cast<unsigned __int128>(1) << (trial % 2 == 0 ? 24 : 53) | 1)
                                      << random() % 73;
        const unsigned __int128 any = static_cast<unsigned __int128>(random()) << 64 | random();
        const auto x =
            trial % 3 == 0 ? static_cast<__int128>(tie + random() % 3 - 1) : static_cast<__int128>(any) >> trial % 128;
        Numbers found{x};
        convert.run(&found);
        CAPTURE(trial);
        REQUIRE(found.as_double == static_cast<double>(x));
        REQUIRE(found.as_float == static_cast<float>(x));
        REQUIRE(found.unsigned_as_float == static_cast<float>(static_cast<unsigned __int128>(x)));
        REQUIRE((found.from_double == static_cast<__int128>(static_cast<double>(x) * 0.375)));
    }
}

/// Copies the fields of 16 bytes, of seeded types and in a seeded order, under a guard.
std::string guarded_copy(std::mt19937& random) {
    constexpr std::array<std::pair<const char*, unsigned>, 7> types{
        {{"i8", 1}, {"i16", 2}, {"i32", 4}, {"float", 4}, {"<2 x i16>", 4}, {"i64", 8}, {"<2 x float>", 8}}};
    std::vector<std::pair<const char*, unsigned>> fields;
    for (unsigned offset = 0; offset < 16;) {
        const auto [type, bytes] = types.at(random() % types.size());
        if (offset % bytes != 0 || (offset == 0 && bytes == 8)) continue;
        fields.emplace_back(type, std::exchange(offset, offset + bytes));
    }
    std::ranges::shuffle(fields, random);
    std::string loads;
    std::string phis;
    std::string stores;
    for (const auto& [type, offset] : fields) {
        const std::uint64_t alignment = llvm::MinAlign(16, offset);
        loads += text("%a{1} = getelementptr i8, ptr %from, i64 {1}\n%l{1} = load {0}, ptr %a{1}, align {2}\n", type,
                      offset, alignment);
        phis += text("%v{1} = phi {0} [ %l{1}, %load ], [ zeroinitializer, %start ]\n", type, offset);
        stores += text("%b{1} = getelementptr i8, ptr %to, i64 {1}\nstore {0} %v{1}, ptr %b{1}, align {2}\n", type,
                       offset, alignment);
    }
    return text(R"(define void @f(i64 %t, i64 %f, i1 %ok) {{
        start:
        %to = inttoptr i64 %t to ptr
        %from = inttoptr i64 %f to ptr
        br i1 %ok, label %load, label %store
        load: {} br label %store
        store: {} {} ret void }})",
                loads, phis, stores);
}

TEST_CASE("fields of any types are loaded in one access, and keep their values", "[ptx]") {
    std::mt19937 random(4);
    for (int trial = 0; trial < 40; ++trial) {
        ParsedIr ir(guarded_copy(random));
        widen_loads(ir.function());
        widen_stores(ir.function());
        CAPTURE(ir.text());
        CHECK(ir.all<llvm::LoadInst>().size() == 1);
        CHECK(ir.all<llvm::PHINode>().size() == 1);
        const HostFunction<void(void*, void*, bool)> copy(ir);
        Bytes found;
        Bytes expected;
        copy.run(&found[16], &found[64], true);
        copy.run(&found[128], nullptr, false);
        std::memcpy(&expected[16], &expected[64], 16);
        std::memset(&expected[128], 0, 16);
        REQUIRE((found == expected));
    }
}

TEST_CASE("halves of a word cross a loop in one phi, and halves of different words stay apart", "[ptx]") {
    ParsedIr ir(R"(define i32 @f(i32 %a, i32 %b, i32 %passes) {
        start:
        %a.low = trunc i32 %a to i16
        %a.shifted = lshr i32 %a, 16
        %a.high = trunc i32 %a.shifted to i16
        %b.shifted = lshr i32 %b, 16
        %b.high = trunc i32 %b.shifted to i16
        br label %loop
        loop:
        %pass = phi i32 [ 1, %start ], [ %next, %loop ]
        %low = phi i16 [ %a.low, %start ], [ %spare.low, %loop ]
        %high = phi i16 [ %a.high, %start ], [ %spare.high, %loop ]
        %spare.low = phi i16 [ 0, %start ], [ %low, %loop ]
        %spare.high = phi i16 [ 0, %start ], [ %high, %loop ]
        %other = phi i16 [ %b.high, %start ], [ %high, %loop ]
        %mixed = phi i16 [ %a.low, %start ], [ %high, %loop ]
        %next = add i32 %pass, 1
        %done = icmp eq i32 %pass, %passes
        br i1 %done, label %end, label %loop
        end:
        %1 = or i16 %low, %high
        %2 = add i16 %1, %other
        %3 = add i16 %2, %mixed
        %4 = zext i16 %3 to i32
        ret i32 %4 })");
    pack_phis(ir.function());
    CHECK(ir.all<llvm::PHINode>().size() == 5);
    const HostFunction<std::uint32_t(std::uint32_t, std::uint32_t, std::uint32_t)> packed(ir);
    CHECK(packed.run(0x0020'0001, 0x0300'4000, 1) == 0x21 + 0x300 + 0x1);
    CHECK(packed.run(0x0020'0001, 0x0300'4000, 2) == 0x20 + 0x20);
    CHECK(packed.run(0x0020'0001, 0x0300'4000, 3) == 0x21);
}

TEST_CASE("tiles run each index once, and report its fault, up to the largest launch", "[ptx]") {
    struct Block {
        detail::LaunchHeader header;
        std::uint32_t* visits;
        std::uint32_t first, bad, group, thread;
    };
    ParsedIr ir(R"(%Block = type { i64, i32, i32, ptr, i32, i32, i32, i32 }
        define void @f(ptr %p) {
        start:
        %block = load %Block, ptr %p
        %visits = extractvalue %Block %block, 3
        %first = extractvalue %Block %block, 4
        %bad = extractvalue %Block %block, 5
        %index = call i32 @lanewise_global_id()
        %slot = sub i32 %index, %first
        %address = getelementptr i32, ptr %visits, i32 %slot
        %old = load i32, ptr %address
        %faults = icmp eq i32 %index, %bad
        br i1 %faults, label %end, label %visit
        visit:
        %new = add i32 %old, 1
        store i32 %new, ptr %address
        br label %end
        end:
        %site = phi i32 [ 5, %start ], [ 0, %visit ]
        call void @lanewise_report(i32 %site)
        ret void })");
    compiler::Kernel kernel{.entry = &ir.function(), .argument_bytes = sizeof(Block), .argument_alignment = 8};
    const compiler::LaunchShape shape = build_entry(kernel);
    REQUIRE(shape.indices_per_group == 4 * shape.threads_per_group);
    kernel.entry->setCallingConv(llvm::CallingConv::C);
    kernel.entry->setAttributes({});
    for (llvm::CallInst* call : ir.all<llvm::CallInst>()) {
        if (call->getIntrinsicID() != llvm::Intrinsic::not_intrinsic) continue;
        const bool is_group = call->getCalledFunction()->getName() == "lanewise_group_id";
        llvm::IRBuilder<> builder(call);
        llvm::Value* offset = builder.getInt64(is_group ? offsetof(Block, group) : offsetof(Block, thread));
        call->replaceAllUsesWith(
            builder.CreateLoad(call->getType(), builder.CreatePtrAdd(kernel.entry->getArg(0), offset)));
        call->eraseFromParent();
    }
    const HostFunction<void(const Block*)> thread(ir);

    for (const std::uint32_t count : {1U, 256U, 257U, 1023U, 1024U, 1025U, 3072U, 0xFFFF'FC00U, 0xFFFF'FFFFU}) {
        const std::uint32_t last_group = (count - 1) / shape.indices_per_group;
        const std::uint32_t first = last_group * shape.indices_per_group;
        std::uint64_t fault = 0;
        std::vector<std::uint32_t> visits(2 * shape.indices_per_group);
        Block block{{reinterpret_cast<std::uintptr_t>(&fault), 9, count},
                    visits.data(),
                    first,
                    first + (count - first) / 2,
                    last_group,
                    0};
        for (; block.thread < shape.threads_per_group; ++block.thread) thread.run(&block);
        std::vector<std::uint32_t> expected(count - first, 1);
        expected[block.bad - first] = 0;
        expected.resize(visits.size());
        CAPTURE(count);
        CHECK((visits == expected));
        CHECK(fault == (9ULL << 32 | 5));
    }
}

}  // namespace
}  // namespace lanewise::test
