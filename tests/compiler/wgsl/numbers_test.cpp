// The lowering of numbers to words. LLVM's constant folder runs each function before and after, as the reference.

#include "compiler/lower/parsed_ir.hpp"
#include "compiler/wgsl/words.hpp"
#include "message/message.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cmath>
#include <map>
#include <random>

namespace lanewise::test {
namespace {

namespace id = llvm::Intrinsic;
using llvm::APInt;
using llvm::Constant;
using Words = std::vector<std::uint32_t>;

Constant* fold_built_in(llvm::StringRef name, llvm::ArrayRef<Constant*> operands, llvm::Module& module) {
    llvm::Type* type = operands[0]->getType();
    if (name == "unpack2x16float.u32") {
        const llvm::APFloat half(llvm::APFloat::IEEEhalf(), operands[0]->getUniqueInteger().trunc(16));
        return llvm::ConstantFP::get(module.getContext(), llvm::APFloat(half.convertToFloat()));
    }
    const auto real = [&](unsigned index) {
        return llvm::cast<llvm::ConstantFP>(operands[index])->getValue().convertToFloat();
    };
    if (name == "exp.f32") return llvm::ConstantFP::get(type, std::exp(real(0)));
    if (name == "exp2.f32") return llvm::ConstantFP::get(type, std::exp2(real(0)));
    if (name == "sqrt.f32") return llvm::ConstantFP::get(type, std::sqrt(real(0)));
    static const std::map<llvm::StringRef, id::ID> equivalents{{"countLeadingZeros.u32", id::ctlz},
                                                               {"countTrailingZeros.u32", id::cttz},
                                                               {"countOneBits.u32", id::ctpop},
                                                               {"reverseBits.u32", id::bitreverse},
                                                               {"min.u32", id::umin},
                                                               {"max.u32", id::umax},
                                                               {"min.i32", id::smin},
                                                               {"max.i32", id::smax},
                                                               {"abs.f32", id::fabs},
                                                               {"floor.f32", id::floor},
                                                               {"ceil.f32", id::ceil},
                                                               {"trunc.f32", id::trunc},
                                                               {"round.f32", id::roundeven},
                                                               {"fma.f32", id::fma}};
    llvm::Function* function = id::getOrInsertDeclaration(&module, equivalents.at(name), type);
    llvm::SmallVector<Constant*> arguments(operands);
    arguments.resize(function->arg_size(), llvm::ConstantInt::getFalse(module.getContext()));
    const llvm::SmallVector<llvm::Value*> values(arguments.begin(), arguments.end());
    const llvm::unique_value call(llvm::CallInst::Create(function, values));
    return llvm::ConstantFoldCall(llvm::cast<llvm::CallInst>(call.get()), function, arguments);
}

/// Runs a function whose only contact with the world is `@input` and `@output`.
class Machine {
public:
    /// Nothing where the result is undefined.
    static std::optional<Words> run(llvm::Function& function, const Words& input) {
        Machine machine;
        machine.input_ = input;
        llvm::BasicBlock* previous = nullptr;
        for (llvm::BasicBlock* block = &function.front(); block != nullptr;) {
            std::vector<std::pair<llvm::Value*, Constant*>> entering;
            for (llvm::PHINode& phi : block->phis()) {
                entering.emplace_back(&phi, machine.value_of(phi.getIncomingValueForBlock(previous)));
            }
            for (const auto& [phi, value] : entering) machine.values_[phi] = value;
            for (llvm::Instruction& instruction : *block) {
                if (!llvm::isa<llvm::PHINode>(instruction) && !instruction.isTerminator()) machine.execute(instruction);
            }
            previous = std::exchange(block, machine.successor(*block->getTerminator()));
        }
        return machine.is_defined_ ? std::optional(machine.output_) : std::nullopt;
    }

private:
    Constant* value_of(llvm::Value* value) const {
        return llvm::isa<Constant>(value) ? llvm::cast<Constant>(value) : values_.at(value);
    }

    llvm::BasicBlock* successor(llvm::Instruction& end) const {
        if (end.getNumSuccessors() == 0) return nullptr;
        if (llvm::isa<llvm::BranchInst>(end) && end.getNumSuccessors() == 1) return end.getSuccessor(0);
        const auto* condition = llvm::dyn_cast<llvm::ConstantInt>(value_of(end.getOperand(0)));
        if (condition == nullptr) FAIL("a branch on poison");
        auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&end);
        return choice != nullptr ? choice->findCaseValue(condition)->getCaseSuccessor()
                                 : end.getSuccessor(condition->isZero() ? 1 : 0);
    }

    void execute(llvm::Instruction& instruction) {
        llvm::SmallVector<Constant*> operands;
        for (llvm::Value* operand : instruction.operands()) operands.push_back(value_of(operand));
        llvm::StringRef callee = llvm::isa<llvm::CallInst>(instruction) ? operands.back()->getName() : "";
        Constant* result = nullptr;
        if (callee == "output") {
            is_defined_ = is_defined_ && llvm::isa<llvm::ConstantInt>(operands[0]);
            if (is_defined_) output_.push_back(operands[0]->getUniqueInteger().getZExtValue());
            return;
        }
        if (callee == "input") {
            result = llvm::ConstantInt::get(instruction.getType(),
                                            input_.at(operands[0]->getUniqueInteger().getZExtValue()));
        } else if (!callee.consume_front("wgsl.builtin.")) {
            result = llvm::ConstantFoldInstOperands(&instruction, operands, instruction.getDataLayout());
        } else if (llvm::any_of(operands, llvm::IsaPred<llvm::UndefValue>)) {
            result = llvm::PoisonValue::get(instruction.getType());
        } else {
            result = fold_built_in(callee, llvm::ArrayRef(operands).drop_back(), *instruction.getModule());
        }
        if (result == nullptr) FAIL("cannot fold " << instruction.getOpcodeName() << ' ' << callee.str());
        values_[&instruction] = result;
    }

    Words input_;
    Words output_;
    bool is_defined_ = true;
    llvm::DenseMap<llvm::Value*, Constant*> values_;
};

/// `body` takes `%a`, `%b` and `%c`, of 128 bits each, and gives `%r`, of as many.
std::string function_around(const std::string& body) {
    std::string source =
        "declare i32 @input(i32) memory(none) nounwind willreturn\ndeclare void @output(i32)\n"
        "define void @f() {\nentry:\n";
    for (int word = 0; word < 12; ++word) {
        const char name = "abc"[word / 4];
        const std::string before = word % 4 == 0 ? "poison" : text("%v{}", word - 1);
        source += text("%w{0} = call i32 @input(i32 {0})\n%v{0} = insertelement <4 x i32> {1}, i32 %w{0}, i32 {2}\n",
                       word, before, word % 4);
        if (word % 4 == 3) source += text("%{} = bitcast <4 x i32> %v{} to i128\n", name, word);
    }
    source += body + "\n";
    for (int word = 0; word < 4; ++word) {
        source += text("%s{0} = lshr i128 %r, {1}\n%o{0} = trunc i128 %s{0} to i32\ncall void @output(i32 %o{0})\n",
                       word, 32 * word);
    }
    return source + "ret void\n}\n";
}

Result<void> lower(const ParsedIr& ir) {
    compiler::Kernel kernel;
    kernel.entry = &ir.function();
    return compiler::wgsl::lower_numbers(kernel);
}

/// Runs of ones and of zeros reach the carries and the edges that uniform bits would miss.
Words random_operands(std::mt19937& random, unsigned bits) {
    Words words;
    for (int operand = 0; operand < 3; ++operand) {
        APInt value(128, 0);
        for (int word = 0; word < 4; ++word) value.insertBits(random(), 32 * word, 32);
        if (random() % 3 == 0) value = APInt::getOneBitSet(128, random() % bits) + random() % 3 - 1;
        if (random() % 3 == 0) value = value.trunc(1 + random() % bits).zext(128);
        if (random() % 6 == 0) value = APInt(128, random() % bits);
        if (random() % 4 == 0) value.negate();
        for (int word = 0; word < 4; ++word) words.push_back(value.extractBitsAsZExtValue(32, 32 * word));
    }
    if (random() % 8 == 0) std::copy_n(words.begin(), 4, words.begin() + 4);
    return words;
}

void check_only_words(const ParsedIr& ir) {
    const std::string printed = ir.text();
    const bool only_words = llvm::all_of(ir.all<llvm::Instruction>(), [](const llvm::Instruction* instruction) {
        const llvm::Type* type = instruction->getType();
        return !llvm::isa<llvm::IntrinsicInst, llvm::FreezeInst>(instruction) &&
               (type->isVoidTy() || type->isIntegerTy(1) || type->isIntegerTy(32) || type->isFloatTy());
    });
    if (!only_words || printed.contains("poison")) FAIL(printed);
}

void check_lowering(const std::string& body, unsigned bits = 32, int rounds = 60) {
    INFO(body);
    const ParsedIr before(function_around(body));
    const ParsedIr after(function_around(body));
    REQUIRE(lower(after));
    check_only_words(after);
    std::mt19937 random(bits);
    int compared = 0;
    for (int round = 0; round < rounds; ++round) {
        const Words input = random_operands(random, bits);
        const std::optional<Words> expected = Machine::run(before.function(), input);
        if (!expected) continue;
        ++compared;
        CAPTURE(input);
        REQUIRE(Machine::run(after.function(), input).value_or(Words{}) == *expected);
    }
    CHECK(compared > 0);
}

std::string integer_cast(const char* widening, const std::string& value, unsigned from, unsigned to) {
    return text("{} i{} {} to i{}\n", from == to ? "bitcast" : from > to ? "trunc" : widening, from, value, to);
}

/// `lines` take `%x`, `%y` and `%z`, and give `%t`. In them `T` is the type of the operands.
std::string on_integers(unsigned bits, std::string lines, unsigned result_bits) {
    for (std::size_t at = 0; (at = lines.find('T')) != std::string::npos;) lines.replace(at, 1, text("i{}", bits));
    return "%x = " + integer_cast("", "%a", 128, bits) + "%y = " + integer_cast("", "%b", 128, bits) +
           "%z = " + integer_cast("", "%c", 128, bits) + lines +
           "\n%r = " + integer_cast("zext", "%t", result_bits, 128);
}

auto every_width() { return Catch::Generators::values<unsigned>({1, 8, 24, 32, 33, 64, 96, 128}); }

TEST_CASE("integers of any width compute in words", "[wgsl][numbers]") {
    const unsigned bits = GENERATE(every_width());
    for (const char* name : {"add", "sub", "mul", "xor", "shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem"}) {
        check_lowering(on_integers(bits, text("%t = {} T %x, %y", name), bits), bits);
    }
    for (const char* order : {"eq", "ne", "ult", "uge", "sle", "sgt"}) {
        check_lowering(on_integers(bits, text("%t = icmp {} T %x, %y", order), 1), bits);
    }
    check_lowering(on_integers(bits, "%t = " + integer_cast("sext", "%x", bits, 100), 100), bits);
}

TEST_CASE("wide integers divide and shift by constants", "[wgsl][numbers]") {
    for (const char* name : {"udiv", "sdiv", "urem", "srem"}) {
        for (const std::int64_t divisor : {1LL, 7LL, 14LL, 64LL, -3LL, 1'000'000'000'039LL}) {
            check_lowering(on_integers(64, text("%t = {} T %x, {}", name, divisor), 64), 64, 30);
        }
    }
    for (const char* name : {"shl", "lshr", "ashr"}) {
        for (const int amount : {1, 32, 45, 95}) {
            check_lowering(on_integers(96, text("%t = {} T %x, {}", name, amount), 96), 96, 10);
        }
    }
}

TEST_CASE("the intrinsics on integers work at any width", "[wgsl][numbers]") {
    const unsigned bits = GENERATE(8U, 32U, 48U, 64U);
    const auto check = [&](const std::string& lines, unsigned result) {
        check_lowering(on_integers(bits, lines, result), bits);
    };
    for (const char* name : {"umin", "smax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"}) {
        check(text("%t = call T @llvm.{}(T %x, T %y)", name), bits);
    }
    for (const char* name : {"abs", "ctlz", "cttz"}) check(text("%t = call T @llvm.{}(T %x, i1 0)", name), bits);
    for (const char* name : {"ctpop", "bitreverse"}) check(text("%t = call T @llvm.{}(T %x)", name), bits);
    if (bits > 8) check("%t = call T @llvm.bswap(T %x)", bits);
    for (const char* name : {"fshl", "fshr"}) {
        for (const char* amount : {"%z", "5"})
            check(text("%t = call T @llvm.{}(T %x, T %y, T {})", name, amount), bits);
    }
    for (const char* name : {"scmp", "ucmp"}) check(text("%t = call i8 @llvm.{}(T %x, T %y)", name), 8);
    for (const char* name : {"uadd", "usub", "umul", "sadd", "ssub", "smul"}) {
        check(text("%p = call {{T, i1}} @llvm.{}.with.overflow(T %x, T %y)\n%v = extractvalue {{T, i1}} %p, 0\n"
                   "%o = extractvalue {{T, i1}} %p, 1\n%t = select i1 %o, T %z, T %v",
                   name),
              bits);
    }
}

TEST_CASE("integers of any width convert to and from float, and round once", "[wgsl][numbers]") {
    const unsigned bits = GENERATE(every_width());
    for (const char sign : {'s', 'u'}) {
        const std::string to_float = text("%f = {}itofp T %x to float\n", sign);
        check_lowering(on_integers(bits, to_float + "%t = bitcast float %f to i32", 32), bits, 200);
        check_lowering(
            on_integers(bits, to_float + text("%g = fmul float %f, 0.75\n%t = fpto{}i float %g to T", sign), bits),
            bits);
    }
}

TEST_CASE("phis and switches take wide integers and aggregates", "[wgsl][numbers]") {
    check_lowering(on_integers(64, R"(
            br label %loop
        loop:
            %count = phi i8 [0, %entry], [%next, %loop]
            %pair = phi {T, [1 x T]} [{T 1, [1 x T] [T 2]}, %entry], [%both, %loop]
            %first = extractvalue {T, [1 x T]} %pair, 0
            %second = extractvalue {T, [1 x T]} %pair, 1, 0
            %sum = add T %first, %y
            %one = insertvalue {T, [1 x T]} poison, T %second, 0
            %both = insertvalue {T, [1 x T]} %one, T %sum, 1, 0
            %next = add i8 %count, -64
            switch i8 %next, label %loop [i8 64, label %choose]
        choose:
            %key = and T %x, 4294967297
            switch T %key, label %end [T 1, label %low T 4294967297, label %high]
        low:
            br label %end
        high:
            br label %end
        end:
            %t = phi T [%sum, %choose], [%first, %low], [-5, %high])",
                               64),
                   64);
}

TEST_CASE("vectors become scalars", "[wgsl][numbers]") {
    const std::string lanes =
        "%x = bitcast i128 %a to <8 x i16>\n%y = bitcast i128 %b to <8 x i16>\n"
        "%n = trunc i128 %c to i3\n%m = trunc i128 %b to i16\n";
    for (const char* line : {
             "%t = mul <8 x i16> %x, %y",
             "%t = call <8 x i16> @llvm.ctlz(<8 x i16> %x, i1 0)",
             "%t = shufflevector <8 x i16> %x, <8 x i16> %y, <8 x i32> <i32 9, i32 0, i32 7, i32 7, i32 15, i32 2, i32 "
             "8, i32 1>",
             "%t = insertelement <8 x i16> %x, i16 %m, i3 %n",
             "%k = icmp slt <8 x i16> %x, %y\n%t = select <8 x i1> %k, <8 x i16> %x, <8 x i16> %y",
             "%k = bitcast i16 %m to <16 x i1>\n%l = sext <16 x i1> %k to <16 x i8>\n%t = bitcast <16 x i8> %l to <8 x "
             "i16>",
             "%k = bitcast <8 x i16> %x to <2 x i64>\n%l = lshr <2 x i64> %k, splat (i64 9)\n%t = bitcast <2 x i64> %l "
             "to <8 x i16>",
         }) {
        check_lowering(lanes + line + "\n%r = bitcast <8 x i16> %t to i128", 128);
    }
    for (const char* line : {"extractelement <8 x i16> %x, i3 %n", "call i16 @llvm.vector.reduce.add(<8 x i16> %x)",
                             "call i16 @llvm.vector.reduce.smin(<8 x i16> %x)"}) {
        check_lowering(lanes + "%t = " + line + "\n%r = zext i16 %t to i128", 128);
    }
}

struct Format {
    const char* name;
    unsigned bits;
};

constexpr Format half{"half", 16};
constexpr Format bfloat{"bfloat", 16};
constexpr Format single{"float", 32};
constexpr Format twofold{"double", 64};

/// `value` is of `%p` and `%q`. Every NaN counts as the same.
std::string on_floats(Format from, const std::string& value, Format to) {
    return on_integers(
        from.bits,
        text("%p = bitcast T %x to {0}\n%q = bitcast T %y to {0}\n%v = {1}\n"
             "%n = fcmp uno {2} %v, 0.0\n%u = bitcast {2} %v to i{3}\n%t = select i1 %n, i{3} -1, i{3} %u",
             from.name, value, to.name, to.bits),
        to.bits);
}

TEST_CASE("floats of other sizes convert and compare exactly", "[wgsl][numbers]") {
    for (const auto& [narrow, wide] : {std::pair{half, single}, {bfloat, single}, {single, twofold}, {half, twofold}}) {
        check_lowering(on_floats(narrow, text("fpext {} %p to {}", narrow.name, wide.name), wide), narrow.bits, 300);
        check_lowering(on_floats(wide, text("fptrunc {} %p to {}", wide.name, narrow.name), narrow), wide.bits, 1000);
    }
    for (const Format format : {half, single, twofold}) {
        for (const char* order : {"oeq", "olt", "uge", "one"}) {
            for (const char* other : {"%q", "0x7FF0000000000000", "0xFFF0000000000000"}) {
                check_lowering(
                    on_integers(format.bits,
                                text("%p = bitcast T %x to {0}\n%q = bitcast T %y to {0}\n%t = fcmp {1} {0} %p, {2}",
                                     format.name, order, other),
                                1),
                    format.bits);
            }
        }
    }
    check_lowering(on_integers(16, R"(
        %finite = and T %x, -1025
        %p = bitcast T %finite to half
        %whole = call half @llvm.floor(half %p)
        %most = call half @llvm.maxnum(half %whole, half 1.5)
        %wide = fpext half %most to float
        %t = fptoui float %wide to i32)",
                               32),
                   16);
    check_lowering(on_floats(half, "fmul half %p, %q", half), 16, 300);
    check_lowering(on_floats(half, "call half @llvm.floor(half %p)", half), 16);
    check_lowering(on_floats(twofold, "call double @llvm.copysign(double %p, double %q)", twofold), 64);
}

TEST_CASE("the exact functions of floats are exact", "[wgsl][numbers]") {
    for (const char* value :
         {"frem float %p, %q", "call float @llvm.round(float %p)", "call float @llvm.rint(float %p)",
          "call float @llvm.minimum(float %p, float %q)", "call float @llvm.copysign(float %p, float %q)",
          "call float @llvm.ldexp(float %p, i32 %y)"}) {
        check_lowering(on_floats(single, value, single), 32, 400);
    }
    for (const unsigned classes :
         {llvm::fcNan, llvm::fcFinite, llvm::fcNegZero | llvm::fcPosNormal, llvm::fcQNan | llvm::fcNegative}) {
        check_lowering(on_integers(
            32, text("%p = bitcast T %x to float\n%t = call i1 @llvm.is.fpclass(float %p, i32 {})", classes), 1));
    }
}

TEST_CASE("a widened word, and a widened half, cost one operation", "[wgsl][numbers]") {
    const ParsedIr ir(R"(
        declare void @output(i32, float)
        define void @f(i32 %index, i32 %size) {
            %wide = zext i32 %index to i64
            %divisor = zext i32 %size to i64
            %rest = urem i64 %wide, %divisor
            %word = trunc i64 %rest to i32
            %bits = trunc i32 %index to i16
            %half = bitcast i16 %bits to half
            %real = fpext half %half to float
            call void @output(i32 %word, float %real)
            ret void
        })");
    REQUIRE(lower(ir));
    INFO(ir.text());
    CHECK(ir.all<llvm::Instruction>().size() == 4);
}

TEST_CASE("arithmetic in double is refused, with its likely cause", "[wgsl][numbers]") {
    const auto [lines, advice] = GENERATE(table<std::string, std::string>({
        {"%d = fpext float %p to double\n%e = fmul double %d, 0.1", "such as 0.1 here"},
        {"%d = sitofp i32 %x to double\n%e = call double @llvm.sqrt(double %d)", "std::sqrt(float(n))"},
        {"%d = fpext float %p to x86_fp80\n%l = fmul x86_fp80 %d, %d\n%e = fptrunc x86_fp80 %l to double",
         "'long double'"},
    }));
    const Result<void> lowered = lower(ParsedIr(function_around(
        on_integers(32, "%p = bitcast T %x to float\n" + lines + "\n%t = bitcast double %e to i64", 64))));
    REQUIRE_FALSE(lowered);
    INFO(lowered.error().message());
    CHECK(lowered.error().kind() == ErrorKind::unsupported);
    CHECK(lowered.error().message().contains(advice));
}

}  // namespace
}  // namespace lanewise::test
