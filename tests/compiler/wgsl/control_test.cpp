#include "compiler/lower/parsed_ir.hpp"
#include "compiler/wgsl/control/structure.hpp"
#include "compiler/wgsl/passes.hpp"
#include "message/message.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <map>
#include <random>

namespace lanewise::test {
namespace {

using compiler::wgsl::Statement;
using compiler::wgsl::Statements;
using compiler::wgsl::Structure;
using Trace = std::vector<std::uint64_t>;

/// Runs the little IR that `random_function` writes, as a graph or as statements. Calls add to the trace.
class Machine {
public:
    Machine(const llvm::Function& function, std::uint32_t input) { values_[function.getArg(0)] = input; }

    Trace run(const llvm::Function& function) {
        for (const llvm::BasicBlock* block = &function.getEntryBlock();;) {
            execute(*block);
            const llvm::BasicBlock* next = successor_of(*block->getTerminator());
            if (next == nullptr) return trace_;
            std::vector<compiler::wgsl::Assignment> copies;
            for (const llvm::PHINode& phi : next->phis()) copies.push_back({&phi, phi.getIncomingValueForBlock(block)});
            assign(copies);
            block = next;
        }
    }

    Trace run(const Structure& structure) {
        CHECK_FALSE(leaves(structure.statements));
        return trace_;
    }

private:
    bool leaves(const Statements& statements) {
        for (const Statement& statement : statements) {
            switch (statement.kind) {
                case Statement::Kind::code: execute(*statement.block); break;
                case Statement::Kind::assign: assign(statement.assignments); break;
                case Statement::Kind::leave: return true;
                case Statement::Kind::branch:
                    if (leaves((read(statement.condition) != 0) != statement.negated ? statement.body
                                                                                     : statement.otherwise)) {
                        return true;
                    }
                    break;
                case Statement::Kind::loop:
                    for (int passes = 0; !leaves(statement.body);) {
                        if (++passes > 1000) FAIL("a loop does not end");
                    }
                    break;
            }
        }
        return false;
    }

    std::uint64_t read(const llvm::Value* value) const {
        if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value)) return constant->getZExtValue();
        if (llvm::isa<llvm::UndefValue>(value)) return 0;
        if (!values_.contains(value)) FAIL("a value is read before it is set");
        return values_.at(value);
    }

    void assign(llvm::ArrayRef<compiler::wgsl::Assignment> assignments) {
        Trace values;
        for (const auto& assignment : assignments) values.push_back(read(assignment.value));
        for (const auto [assignment, value] : llvm::zip(assignments, values)) values_[assignment.variable] = value;
    }

    void execute(const llvm::BasicBlock& block) {
        for (const llvm::Instruction& step : block) {
            if (llvm::isa<llvm::PHINode>(step) || step.isTerminator()) continue;
            if (llvm::isa<llvm::CallInst>(step)) {
                trace_.push_back(read(step.getOperand(0)));
                continue;
            }
            const unsigned bits = step.getOperand(0)->getType()->getIntegerBitWidth();
            const std::uint64_t result =
                compute(step, llvm::APInt(bits, read(step.getOperand(0))), llvm::APInt(bits, read(step.getOperand(1))));
            values_[&step] = result;
        }
    }

    static std::uint64_t compute(const llvm::Instruction& step, const llvm::APInt& a, const llvm::APInt& b) {
        switch (step.getOpcode()) {
            case llvm::Instruction::Add: return (a + b).getZExtValue();
            case llvm::Instruction::Mul: return (a * b).getZExtValue();
            case llvm::Instruction::Xor: return (a ^ b).getZExtValue();
            case llvm::Instruction::LShr: return a.lshr(b).getZExtValue();
            default: return llvm::ICmpInst::compare(a, b, llvm::cast<llvm::ICmpInst>(step).getPredicate()) ? 1 : 0;
        }
    }

    const llvm::BasicBlock* successor_of(const llvm::Instruction& end) const {
        if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&end)) {
            for (const auto& option : choice->cases()) {
                if (read(option.getCaseValue()) == read(choice->getCondition())) return option.getCaseSuccessor();
            }
            return choice->getDefaultDest();
        }
        const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&end);
        if (branch == nullptr) return nullptr;
        return branch->getSuccessor(branch->isConditional() && read(branch->getCondition()) == 0 ? 1 : 0);
    }

    llvm::DenseMap<const llvm::Value*, std::uint64_t> values_;
    Trace trace_;
};

/// Blocks that jump anywhere. Each mixes two variables, or swaps them; a jump backwards uses up fuel.
std::string random_function(std::mt19937& random, std::uint32_t blocks) {
    std::string source = R"(
        declare void @note(i32)
        define void @f(i32 %input) {
            %a = alloca i32
            %b = alloca i32
            %fuel = alloca i32
            store i32 %input, ptr %a
            store i32 1, ptr %b
            store i32 40, ptr %fuel
            br label %b0
    )";
    for (std::uint32_t at = 0; at < blocks; ++at) {
        std::string detours;
        std::uint32_t detour_count = 0;
        const auto target = [&] {
            const auto reach = static_cast<std::uint32_t>(1 + random() % (random() % 4 == 0 ? blocks : 3));
            if (random() % 4 != 0) return text("label %b{}", std::min(at + reach, blocks));
            const std::string name = text("back{}.{}", at, detour_count++);
            detours += text(R"({0}:
                %{0}.fuel = load i32, ptr %fuel
                %{0}.less = add i32 %{0}.fuel, -1
                store i32 %{0}.less, ptr %fuel
                %{0}.more = icmp sgt i32 %{0}.less, 0
                br i1 %{0}.more, label %b{1}, label %b{2}
            )",
                            name, at - std::min(at, reach - 1), at + 1);
            return "label %" + name;
        };
        source += text(R"(b{0}:
            %a{0} = load i32, ptr %a
            %old{0} = load i32, ptr %b
            %sum{0} = add i32 %a{0}, %old{0}
            %mixed{0} = mul i32 %sum{0}, {1}
            call void @note(i32 %mixed{0})
            store i32 %old{0}, ptr %a
            store i32 %{2}{0}, ptr %b
            %pick{0} = lshr i32 %mixed{0}, 30
            %low{0} = icmp ult i32 %pick{0}, 2
        )",
                       at, random() >> 1 | 1, random() % 4 == 0 ? "a" : "mixed");
        const auto kind = random() % 16;
        const std::string first = target();
        const std::string second = target();
        source += kind == 0  ? "ret void"
                  : kind < 4 ? "br " + first
                  : kind < 6 ? text("switch i32 %pick{}, {} [i32 0, {} i32 2, {}]", at, first, second, target())
                             : text("br i1 %low{}, {}, {}", at, first, second);
        source += "\n" + detours;
    }
    return source + text("b{}:\nret void\n}}", blocks);
}

struct Measures {
    std::size_t depth = 0;
    std::map<const llvm::BasicBlock*, int> copies;

    void add(const Statements& statements, std::size_t level = 0) {
        for (const Statement& statement : statements) {
            depth = std::max(depth, level);
            if (statement.block != nullptr) ++copies[statement.block];
            add(statement.body, level + 1);
            add(statement.otherwise, level + 1);
        }
    }
};

TEST_CASE("any control flow runs the same as nested statements, with no block copied", "[wgsl]") {
    constexpr std::uint32_t inputs = 6;
    for (std::uint32_t seed = 0; seed < 300; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        const ParsedIr ir(random_function(random, 2 + seed % 40));
        llvm::Function& function = ir.function();
        compiler::wgsl::run_passes(function, "mem2reg");
        std::vector<Trace> expected;
        expected.reserve(inputs);
        for (std::uint32_t input = 0; input < inputs; ++input)
            expected.push_back(Machine(function, input).run(function));

        compiler::wgsl::normalise_control_flow(function);
        std::vector<const llvm::BasicBlock*> barriers;
        for (const llvm::BasicBlock& block : function) {
            if (seed % 2 == 1 && random() % 8 == 0) barriers.push_back(&block);
        }
        const Structure structure = compiler::wgsl::nest_blocks(function, barriers);
        for (std::uint32_t input = 0; input < inputs; ++input) {
            REQUIRE(Machine(function, input).run(structure) == expected[input]);
        }
        Measures measures;
        measures.add(structure.statements);
        REQUIRE(measures.copies.size() == function.size());
        REQUIRE(llvm::all_of(measures.copies, [](const auto& entry) { return entry.second == 1; }));
    }
}

TEST_CASE("a long chain of early exits does not nest deeply", "[wgsl]") {
    constexpr std::uint32_t exits = 500;
    std::string source = "declare void @note(i32)\ndefine void @f(i32 %input) {\n";
    for (std::uint32_t at = 0; at < exits; ++at) {
        source += text("b{0}:\ncall void @note(i32 {0})\n%found{0} = icmp eq i32 %input, {0}\n", at);
        source += text("br i1 %found{}, label %b{}, label %b{}\n", at, exits, at + 1);
    }
    const ParsedIr ir(source + text("b{}:\ncall void @note(i32 -1)\nret void\n}}", exits));
    const Structure structure = compiler::wgsl::nest_blocks(ir.function(), {});
    Measures measures;
    measures.add(structure.statements);
    CHECK(measures.depth <= 20);
    for (const std::uint32_t input : {0, 15, 16, 17, 333, 1000}) {
        CHECK(Machine(ir.function(), input).run(structure) == Machine(ir.function(), input).run(ir.function()));
    }
}

}  // namespace
}  // namespace lanewise::test
