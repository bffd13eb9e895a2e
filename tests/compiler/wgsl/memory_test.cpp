// lower_memory: the IR that each pass leaves, and random programs run on the host before and after.

#include "compiler/lower/parsed_ir.hpp"
#include "compiler/wgsl/memory/pointer_uses.hpp"
#include "compiler/wgsl/word_calls.hpp"
#include "compiler/wgsl/words.hpp"
#include "message/message.hpp"

#include <llvm-c/ExecutionEngine.h>
#include <llvm/Support/TargetSelect.h>

#include <array>
#include <random>

namespace lanewise::test {
namespace {

using namespace compiler::wgsl;
using Names = std::vector<std::string>;

/// A kernel with the writable views `%x` and `%y`, the read-only `%in`, the length `%n` of `%x`, and an index `%i`.
std::string kernel_text(const std::string& body, const std::string& globals) {
    return text(R"(target datalayout = "e-i64:64-i128:128-n32"
        {}
        define void @f(ptr %arguments) {{
        entry:
        %x.slot = getelementptr i8, ptr %arguments, i64 16
        %y.slot = getelementptr i8, ptr %arguments, i64 32
        %in.slot = getelementptr i8, ptr %arguments, i64 48
        %n.field = getelementptr i8, ptr %arguments, i64 24
        %x = call ptr @lanewise_view(ptr %x.slot, i32 1) memory(none) nounwind willreturn
        %y = call ptr @lanewise_view(ptr %y.slot, i32 1) memory(none) nounwind willreturn
        %in = call ptr @lanewise_view(ptr %in.slot, i32 0) memory(none) nounwind willreturn
        %n.low = load i32, ptr %n.field
        %n = zext i32 %n.low to i64
        %id = call i32 @lanewise_global_id()
        %i = zext i32 %id to i64
        {}
        ret void }})",
                globals, body);
}

struct Lowered : ParsedIr {
    explicit Lowered(const std::string& body, const std::string& globals = "") : ParsedIr(kernel_text(body, globals)) {
        compiler::Kernel kernel{.entry = &function(), .argument_bytes = 64};
        kernel.module = std::move(module);
        roots = lower_memory(kernel);
        module = std::move(kernel.module);
        if (!roots) return;
        INFO(text());
        CHECK(module->global_empty());
        CHECK(llvm::none_of(llvm::instructions(function()), [](const llvm::Instruction& instruction) {
            return instruction.getType()->isPointerTy() || instruction.isAtomic() ||
                   llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction);
        }));
    }

    /// The word calls, but for those that read the arguments.
    [[nodiscard]] Names calls() const {
        REQUIRE(roots);
        Names names;
        for (const llvm::CallInst* call : all<llvm::CallInst>()) {
            const auto word_call = word_call_of(*call);
            if (word_call && word_call->root != 0) names.push_back(name_of(word_call->operation).str());
        }
        return names;
    }

    [[nodiscard]] bool refuses(std::string_view reason) const {
        return !roots && roots.error().kind() == ErrorKind::unsupported && roots.error().message().contains(reason);
    }

    Result<std::vector<Root>> roots;
};

TEST_CASE("a checked element costs one 32-bit comparison and one sum", "[wgsl-memory]") {
    const Lowered ir(R"(%fits = icmp ult i64 %i, %n
        br i1 %fits, label %write, label %done
        write: %element = getelementptr float, ptr %x, i64 %i
        store float 1.0, ptr %element
        br label %done
        done:)");
    INFO(ir.text());
    CHECK(ir.calls() == Names{"store"});
    CHECK(!ir.text().contains("i64"));
    CHECK(ir.all<llvm::ICmpInst>().size() == 1);
    // The other is the shift of the view's start, from bytes to words.
    CHECK(ir.all<llvm::BinaryOperator>().size() == 2);
    REQUIRE(ir.roots->size() == 2);
    CHECK((*ir.roots)[1].slot == 16);
}

TEST_CASE("a pointer and a size_t that step round a loop become 32-bit counters", "[wgsl-memory]") {
    const Lowered ir(R"(%any = icmp ne i32 %n.low, 0
        br i1 %any, label %body, label %done
        body: %k = phi i64 [0, %entry], [%k.next, %body]
        %p = phi ptr [%x, %entry], [%p.next, %body]
        store i32 7, ptr %p
        %k.next = add nuw nsw i64 %k, 1
        %p.next = getelementptr i32, ptr %p, i64 1
        %more = icmp ult i64 %k.next, %n
        br i1 %more, label %body, label %done
        done:)");
    INFO(ir.text());
    CHECK(!ir.text().contains("i64"));
    CHECK(!ir.text().contains("shl"));
    CHECK(ir.all<llvm::PHINode>().size() <= 2);
}

TEST_CASE("the C library's second results need no memory", "[wgsl-memory]") {
    const Lowered ir(R"(%own = alloca i32
        call void @llvm.lifetime.start.p0(i64 4, ptr %own)
        %real = uitofp i32 %id to float
        %fraction = call float @frexpf(float %real, ptr %own)
        %exponent = load i32, ptr %own
        store i32 %exponent, ptr %x)",
                     "declare float @frexpf(float, ptr)");
    CHECK(ir.calls() == Names{"store"});
    CHECK(ir.text().contains("@llvm.frexp.f32.i32(float %real)"));
}

TEST_CASE("an access switches over just the roots that can reach it", "[wgsl-memory]") {
    const std::string table = R"(%table = alloca [2 x ptr]
        %second = getelementptr ptr, ptr %table, i64 1
        store ptr %x, ptr %table
        store ptr %in, ptr %second
        %chosen = getelementptr ptr, ptr %table, i64 %i
        %p = load ptr, ptr %chosen
        )";
    const Lowered reads(table + "%v = load i32, ptr %p\n store i32 %v, ptr %y");
    REQUIRE(reads.all<llvm::SwitchInst>().size() == 1);
    CHECK(reads.all<llvm::SwitchInst>().front()->getNumSuccessors() == 2);
    // No store can go to the read-only view.
    CHECK(Lowered(table + "store i32 1, ptr %p").all<llvm::SwitchInst>().empty());
}

TEST_CASE("pointers in aggregates and vectors become integers", "[wgsl-memory]") {
    const ParsedIr ir(R"(define ptr @f(ptr %p, ptr %q) {
        %pair = insertvalue { ptr, i32 } zeroinitializer, ptr %p, 0
        store { ptr, i32 } %pair, ptr %q
        %both = load <2 x ptr>, ptr %q
        %one = extractelement <2 x ptr> %both, i32 0
        ret ptr %one })");
    encode_held_pointers(ir.function());
    INFO(ir.text());
    CHECK(ir.text().contains("store { i64, i32 } %pair"));
    CHECK(ir.text().contains("load <2 x i64>"));
    CHECK(ir.text().contains("inttoptr i64 %one"));
}

TEST_CASE("a constant table holds its bytes, and its pointers as a tag and an offset", "[wgsl-memory]") {
    const Lowered ir(R"(%row = getelementptr { ptr, i16, i8 }, ptr @table, i64 %i
        %p = load ptr, ptr %row
        %letter = load i8, ptr %p
        store i8 %letter, ptr %x)",
                     R"(@letters = constant [5 x i8] c"abcde"
        @table = constant [2 x { ptr, i16, i8 }] [{ ptr, i16, i8 } zeroinitializer,
            { ptr, i16, i8 } { ptr getelementptr (i8, ptr @letters, i64 3), i16 -2, i8 9 }])");
    REQUIRE(ir.roots);
    REQUIRE(ir.roots->size() == 4);
    CHECK((*ir.roots)[2].contents == std::vector<std::uint32_t>{0x6463'6261, 0x65});
    const std::vector<std::uint32_t>& table = (*ir.roots)[3].contents;
    REQUIRE(table.size() == 8);
    CHECK(table[4] == 3);
    CHECK(table[5] != 0);
    CHECK(table[6] == 0x09'fffe);
}

TEST_CASE("part of a word is written with atomics only where other threads can reach it", "[wgsl-memory]") {
    const std::string shared = R"(@shared = external global [64 x i8], section "lanewise.shared", align 4)";
    const auto store_byte_in = [&](std::string_view array) {
        return Lowered(text(R"(%own = alloca [64 x i8]
            %byte = getelementptr i8, ptr {}, i64 %i
            store volatile i8 1, ptr %byte)",
                            array),
                       shared)
            .calls();
    };
    CHECK(store_byte_in("%x") == Names{"atomic.and", "atomic.or"});
    CHECK(store_byte_in("@shared") == Names{"atomic.and", "atomic.or"});
    CHECK(store_byte_in("%own") == Names{"load", "store"});
}

TEST_CASE("neighbours merge into words and quads, unless a store between them may overlap", "[wgsl-memory]") {
    CHECK(Lowered(R"(%half = trunc i32 %id to i16
        %upper = getelementptr i8, ptr %x, i64 2
        store i16 %half, ptr %upper
        store i16 5, ptr %x, align 4)")
              .calls() == Names{"store"});
    const auto copy_halves = [](const std::string& between) {
        return Lowered(text(R"(%low = load <2 x float>, ptr %in, align 16
            {}
            %in.high = getelementptr i8, ptr %in, i64 8
            %high = load i64, ptr %in.high
            %x.high = getelementptr i8, ptr %x, i64 8
            store <2 x float> %low, ptr %x, align 16
            store i64 %high, ptr %x.high)",
                            between))
            .calls();
    };
    CHECK(copy_halves("") == Names{"load4", "store4"});
    CHECK(copy_halves("store i32 0, ptr %y") == Names{"load", "load", "store", "load4", "store4"});
}

TEST_CASE("the fields of a padded word are written together, and plainly in a Disjoint", "[wgsl-memory]") {
    const auto store_fields = [](detail::Access access) {
        return Lowered(text(R"(%samples = call ptr @lanewise_view(ptr %arguments, i32 {})
            %sample = getelementptr {{ i8, i16 }}, ptr %samples, i64 %i
            %second = getelementptr i8, ptr %sample, i64 2
            store i8 1, ptr %sample, align 4
            store i16 2, ptr %second)",
                            std::to_underlying(access)))
            .calls();
    };
    CHECK(store_fields(detail::Access::write) == Names{"atomic.and", "atomic.or"});
    CHECK(store_fields(detail::Access::disjoint) == Names{"load", "store"});
}

TEST_CASE("atomics are WGSL's own, or loops of compare-exchange", "[wgsl-memory]") {
    const Names loop{"atomic.load", "compare_exchange"};
    CHECK(Lowered("%old = atomicrmw umax ptr %x, i32 %id monotonic").calls() == Names{"atomic.umax"});
    CHECK(Lowered("%old = atomicrmw min ptr %x, i32 %id monotonic").calls() == loop);
    CHECK(Lowered("%old = atomicrmw fadd ptr %x, float 1.0 monotonic").calls() == loop);
    CHECK(Lowered("%old = cmpxchg ptr %x, i8 1, i8 2 seq_cst seq_cst").calls() == loop);
    CHECK(Lowered("%old = cmpxchg ptr %x, i32 1, i32 2 seq_cst seq_cst").calls() == Names{"compare_exchange"});
    CHECK(Lowered("%v = load atomic i32, ptr %x monotonic, align 4\n store atomic i32 %v, ptr %y monotonic, align 4")
              .calls() == Names{"atomic.load", "atomic.exchange"});
}

TEST_CASE("what WebGPU cannot do with memory is refused with the reason", "[wgsl-memory]") {
    CHECK(Lowered("%old = atomicrmw add ptr %x, i64 1 monotonic").refuses("64-bit atomic"));
    CHECK(Lowered("fence seq_cst").refuses("fence"));
    CHECK(Lowered("fence syncscope(\"singlethread\") seq_cst").roots);
    CHECK(Lowered("store i32 1, ptr %in").refuses("const"));
    CHECK(Lowered(R"(%own = alloca [70000 x i32]
        %element = getelementptr i32, ptr %own, i64 %i
        store volatile i32 1, ptr %element)")
              .refuses("280000 bytes"));
    CHECK(Lowered(R"(%element = getelementptr i32, ptr @table, i64 %i
        %v = load volatile i32, ptr %element
        store i32 %v, ptr %x)",
                  "@table = constant [40000 x i32] zeroinitializer")
              .refuses("160000 bytes"));
}

/// What a kernel runs against. All of its views lie in one buffer, and overlap.
struct Machine {
    using Quad = std::uint32_t __attribute__((vector_size(16)));

    alignas(16) std::array<std::uint32_t, 256> buffer;
    std::array<std::uint32_t, 16> arguments{};
    std::array<std::uint32_t, 64> local{};
    std::uint32_t id = 0;
    std::vector<Root> roots;

    static inline Machine* current = nullptr;

    static std::uint32_t& word(std::uint32_t root, std::uint32_t index) {
        const RootKind kind = current->roots.at(root).kind;
        if (kind == RootKind::arguments) return current->arguments.at(index);
        return kind == RootKind::view ? current->buffer.at(index) : current->local.at(index);
    }
    static Quad& quad(std::uint32_t root, std::uint32_t index) {
        return reinterpret_cast<Quad&>(word(root, 4 * index));
    }

    void run(ParsedIr& ir) {
        using Word = std::uint32_t;
        llvm::InitializeNativeTarget();
        llvm::InitializeNativeTargetAsmPrinter();
        LLVMLinkInMCJIT();
        llvm::Module* module = ir.module.release();
        module->setDataLayout("");
        LLVMExecutionEngineRef engine = nullptr;
        char* problem = nullptr;
        if (LLVMCreateJITCompilerForModule(&engine, llvm::wrap(module), 0, &problem) != 0) FAIL(problem);
        const auto define = [&](const char* name, auto body) {
            llvm::Function* function = module->getFunction(name);
            if (function != nullptr) LLVMAddGlobalMapping(engine, llvm::wrap(function), reinterpret_cast<void*>(+body));
        };
        define("lanewise_global_id", [] { return current->id; });
        define("lanewise_view", [](const Word* slot) { return reinterpret_cast<char*>(&current->buffer) + *slot; });
        define("wgsl.load", [](Word root, Word at) { return word(root, at); });
        define("wgsl.store", [](Word root, Word at, Word value) { word(root, at) = value; });
        define("wgsl.load4", [](Word root, Word at) { return quad(root, at); });
        define("wgsl.store4", [](Word root, Word at, Quad value) { quad(root, at) = value; });
        define("wgsl.atomic.and", [](Word root, Word at, Word value) { word(root, at) &= value; });
        define("wgsl.atomic.or", [](Word root, Word at, Word value) { word(root, at) |= value; });
        current = this;
        reinterpret_cast<void (*)(const void*)>(LLVMGetFunctionAddress(engine, "f"))(arguments.data());
        LLVMDisposeExecutionEngine(engine);
    }
};

/// Moves values of every type, and runs of bytes, among two views and a local array, with true claims of alignment.
std::string random_moves(std::mt19937& random, const Machine& machine) {
    constexpr std::array types{"i8",  "i16",      "i24",       "i32",           "i64",       "i128",
                               "i56", "<4 x i8>", "<2 x i64>", "<{ i8, i32 }>", "[3 x i16]", "<16 x i1>"};
    std::string body = R"(%own = alloca [256 x i8], align 16
        call void @llvm.memcpy.p0.p0.i64(ptr %own, ptr %in, i64 256, i1 false)
        %odd = trunc i32 %id to i1
        %either = select i1 %odd, ptr %y, ptr %own
        )";
    const std::array<std::pair<const char*, std::uint32_t>, 4> bases{
        {{"%x", machine.arguments[4]},
         {"%y", machine.arguments[8]},
         {"%own", 0},
         {"%either", machine.id % 2 == 1 ? machine.arguments[8] : 0}}};
    const auto address = [&](const std::string& name) {
        const auto& [base, start] = bases[random() % bases.size()];
        const std::uint32_t scale = std::array{0, 0, 1, 2, 4, 16}[random() % 6];
        const std::uint32_t constant = random() % 8 << random() % 3;
        body += text("{0}.row = getelementptr [{1} x i8], ptr {2}, i64 %i\n", name, scale, base);
        body += text("{0} = getelementptr i8, ptr {0}.row, i64 {1}\n", name, constant);
        return llvm::MinAlign(start + machine.id * scale + constant, random() % 4 == 0 ? 1 : 16);
    };
    for (int move = 0; move < 10; ++move) {
        const std::uint64_t from = address(text("%from{}", move));
        const std::uint64_t to = address(text("%to{}", move));
        const std::string length = random() % 2 == 0 ? "%n" : std::to_string(random() % 150);
        if (const std::uint32_t kind = random() % 8; kind < 2) {
            body +=
                text("call void @llvm.memmove.p0.p0.i64(ptr align {1} %to{0}, ptr align {2} %from{0}, i64 {3}, i1 0)\n",
                     move, to, from, length);
        } else if (kind == 2) {
            body +=
                text("call void @llvm.memset.p0.i64(ptr align {1} %to{0}, i8 {0}, i64 {2}, i1 0)\n", move, to, length);
        } else {
            body += text("%v{0} = load {1}, ptr %from{0}, align {2}\n store {1} %v{0}, ptr %to{0}, align {3}\n", move,
                         types[random() % types.size()], from, to);
        }
    }
    return body + "%end = getelementptr i8, ptr %x, i64 512\n" +
           "call void @llvm.memcpy.p0.p0.i64(ptr %end, ptr %own, i64 256, i1 false)";
}

TEST_CASE("random moves of any type and alignment give the same bytes as on the host", "[wgsl-memory]") {
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        std::mt19937 random(seed);
        Machine before;
        std::ranges::generate(before.buffer, std::ref(random));
        before.id = random() % 5;
        for (const int slot : {4, 8, 12}) before.arguments[slot] = random() % 4 << random() % 5;
        before.arguments[6] = random() % 40;
        Machine after = before;
        const std::string body = random_moves(random, before);
        CAPTURE(seed, body);

        ParsedIr original(kernel_text(body, ""));
        before.run(original);
        Lowered lowered(body);
        REQUIRE(lowered.roots);
        after.roots = *lowered.roots;
        after.run(lowered);
        REQUIRE((after.buffer == before.buffer));
    }
}

}  // namespace
}  // namespace lanewise::test
