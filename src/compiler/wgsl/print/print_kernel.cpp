#include "compiler/wgsl/print/print_kernel.hpp"

#include "compiler/wgsl/print/values.hpp"
#include "compiler/wgsl/refusal.hpp"
#include "message/message.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace lanewise::compiler::wgsl {

namespace {

using Kind = Statement::Kind;

/// Browsers allow 127 levels, and count a statement and its braces as two.
constexpr std::size_t deepest_statement = 60;

auto statements_of(const llvm::BasicBlock& block) {
    return llvm::make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator());
}

/// Finds where each named value is declared: in the innermost list of statements that holds every mention of it.
/// A wider scope would carry values from one pass of a loop to the next, in registers.
class Scopes {
public:
    Scopes(const Statements& statements, const Values& values) : values_(values) {
        visit(statements);
        for (const auto& [value, extent] : extents_) {
            if (extent.is_wider || !llvm::isa<llvm::Instruction>(value) || llvm::isa<llvm::PHINode>(value)) {
                variables_.insert(value);
                declared_at_[extent.path.back().statement].push_back(value);
            }
        }
    }

    /// A `var`, as opposed to a `let` at its definition.
    [[nodiscard]] bool is_variable(const llvm::Value& value) const { return variables_.contains(&value); }
    [[nodiscard]] std::vector<const llvm::Value*> declared_before(const Statement& statement) const {
        return declared_at_.lookup(&statement);
    }

private:
    struct Step {
        const Statements* list;
        const Statement* statement;
    };
    struct Extent {
        llvm::SmallVector<Step, 4> path;  ///< To the first mention, as far as all the mentions share its lists.
        bool is_wider = false;            ///< Than the list of the first mention.
    };

    void visit(const Statements& statements) {
        for (const Statement& statement : statements) {
            path_.push_back({&statements, &statement});
            if (statement.kind == Kind::code) visit(*statement.block);
            if (statement.condition != nullptr) read(*statement.condition);
            for (const auto& [variable, value] : statement.assignments) {
                read(*value);
                mention(*variable);
            }
            visit(statement.body);
            visit(statement.otherwise);
            path_.pop_back();
        }
    }

    void visit(const llvm::BasicBlock& block) {
        for (const llvm::Instruction& instruction : statements_of(block)) {
            if (values_.is_folded(instruction)) continue;
            for (const llvm::Value* operand : instruction.operand_values()) read(*operand);
            if (!instruction.use_empty()) mention(instruction);
        }
    }

    void read(const llvm::Value& value) {
        values_.for_each_name(value, [&](const llvm::Value& named) { mention(named); });
    }

    void mention(const llvm::Value& value) {
        Extent& extent = extents_[&value];
        if (extent.path.empty()) extent.path = path_;
        std::size_t shared = 0;
        while (shared < std::min(path_.size(), extent.path.size()) && path_[shared].list == extent.path[shared].list) {
            ++shared;
        }
        extent.is_wider = extent.is_wider || shared < extent.path.size();
        extent.path.truncate(shared);
    }

    const Values& values_;
    llvm::SmallVector<Step, 4> path_;
    llvm::MapVector<const llvm::Value*, Extent> extents_;
    llvm::DenseSet<const llvm::Value*> variables_;
    llvm::DenseMap<const Statement*, std::vector<const llvm::Value*>> declared_at_;
};

class BodyPrinter {
public:
    BodyPrinter(const Structure& structure, Values& values, Declarations& declarations)
        : values_(values), declarations_(declarations), scopes_(structure.statements, values) {
        print_to_the_end(structure.statements);
    }

    [[nodiscard]] const std::string& body() const { return body_; }
    /// An instruction that is nested beyond WGSL's limit, or null.
    [[nodiscard]] const llvm::Instruction* too_deep() const { return too_deep_; }

private:
    void line(const std::string& code) { body_.append(4 * depth_, ' ').append(code).push_back('\n'); }

    [[nodiscard]] static bool is_blank(llvm::ArrayRef<Statement> statements) {
        return llvm::all_of(statements, [](const Statement& statement) {
            return statement.kind == Kind::code && statements_of(*statement.block).empty();
        });
    }

    /// A condition round all the rest of the kernel reads better as an early return.
    void print_to_the_end(llvm::ArrayRef<Statement> statements) {
        while (!statements.empty() && is_blank(statements.back())) statements = statements.drop_back();
        if (statements.empty()) return;
        const Statement& last = statements.back();
        const bool opposite = is_blank(last.body);
        if (last.kind != Kind::branch || (!opposite && !is_blank(last.otherwise))) return print(statements);
        print(statements.drop_back());
        for (const llvm::Value* variable : scopes_.declared_before(last)) declare(*variable);
        line(text("if {} {{ return; }}", condition_of(last, !opposite).text));
        print_to_the_end(opposite ? last.otherwise : last.body);
    }

    void print(llvm::ArrayRef<Statement> statements) {
        for (const Statement& statement : statements) {
            const std::vector<const llvm::Value*> declared = scopes_.declared_before(statement);
            if (statement.kind == Kind::assign) {
                print_assignments(statement.assignments, declared);
                continue;
            }
            for (const llvm::Value* variable : declared) declare(*variable);
            if (statement.kind == Kind::code) print(*statement.block);
            if (statement.kind == Kind::branch) print_branch(statement);
            if (statement.kind == Kind::leave) line("break;");
            if (statement.kind == Kind::loop) {
                print_nested("loop {", statement.body);
                line("}");
            }
        }
    }

    void print_nested(const std::string& opening, const Statements& statements) {
        line(opening);
        ++depth_;
        print(statements);
        --depth_;
    }

    Expression condition_of(const Statement& branch, bool opposite) {
        const llvm::Value& value = *branch.condition;
        const Expression condition = branch.negated != opposite ? values_.negation_of(value) : values_.use_of(value);
        return branch.broadcast ? declarations_.use(Helper::broadcast, {{"local_id"}, condition}) : condition;
    }

    void print_branch(const Statement& branch) {
        const bool opposite = is_blank(branch.body);
        const Statements& first = opposite ? branch.otherwise : branch.body;
        const std::string opening = text("if {} {{", condition_of(branch, opposite).text);
        if (first.size() == 1 && first.front().kind == Kind::leave) return line(opening + " break; }");
        print_nested(opening, first);
        if (!opposite && !is_blank(branch.otherwise)) print_nested("} else {", branch.otherwise);
        line("}");
    }

    void declare(const llvm::Value& variable) {
        const char* type = type_name(*variable.getType());
        line(text("var {}: {};", values_.name_of(variable), type != nullptr ? type : "?"));
    }

    /// A variable that a later assignment still reads gets its new value last, by way of a `let`.
    void print_assignments(llvm::ArrayRef<Assignment> assignments, llvm::ArrayRef<const llvm::Value*> declared) {
        llvm::DenseMap<const llvm::Value*, std::size_t> last_readers;
        for (std::size_t index = 0; index < assignments.size(); ++index) {
            values_.for_each_name(*assignments[index].value,
                                  [&](const llvm::Value& named) { last_readers[&named] = index; });
        }
        std::vector<std::string> postponed;
        for (std::size_t index = 0; index < assignments.size(); ++index) {
            const llvm::Value* variable = assignments[index].variable;
            const std::string value = values_.use_of(*assignments[index].value).text;
            const std::string name = values_.name_of(*variable);
            if (last_readers.lookup(variable) <= index) {
                line(text("{}{} = {};", llvm::is_contained(declared, variable) ? "var " : "", name, value));
            } else {
                const std::string next = values_.fresh_name("next");
                line(text("let {} = {};", next, value));
                postponed.push_back(text("{} = {};", name, next));
            }
        }
        for (const std::string& assignment : postponed) line(assignment);
    }

    void print(const llvm::BasicBlock& block) {
        if (depth_ > deepest_statement && too_deep_ == nullptr) too_deep_ = block.getTerminator();
        for (const llvm::Instruction& instruction : statements_of(block)) {
            if (values_.is_folded(instruction)) continue;
            note_source_line(instruction);
            const std::string code = values_.definition_of(instruction).text;
            if (instruction.getType()->isVoidTy()) {
                line(code + ";");
            } else if (instruction.use_empty()) {
                line(text("_ = {};", code));
            } else {
                line(text("{}{} = {};", scopes_.is_variable(instruction) ? "" : "let ", values_.name_of(instruction),
                          code));
            }
        }
    }

    void note_source_line(const llvm::Instruction& instruction) {
        const llvm::DILocation* place = instruction.getDebugLoc();
        if (place == nullptr || instruction.getDebugLoc().getLine() == 0) return;
        const auto [known, is_new] = comments_.try_emplace(place);
        if (is_new) {
            const SourceLocation location = user_location(instruction);
            std::string file = llvm::sys::path::filename(location.file).str();
            // Several characters would end the comment.
            std::ranges::replace_if(file, [](char letter) { return !llvm::isPrint(letter); }, '?');
            if (location.line != 0) known->second = text("// {}:{}", file, location.line);
        }
        if (known->second.empty() || known->second == last_comment_) return;
        last_comment_ = known->second;
        line(last_comment_);
    }

    Values& values_;
    Declarations& declarations_;
    Scopes scopes_;
    std::string body_;
    std::size_t depth_ = 1;
    llvm::DenseMap<const llvm::DILocation*, std::string> comments_;
    std::string last_comment_;
    const llvm::Instruction* too_deep_ = nullptr;
};

}  // namespace

Result<Printed> print_kernel(const Kernel& kernel, const Structure& structure, const std::vector<Root>& roots,
                             std::uint32_t threads) {
    Declarations declarations(kernel, roots);
    Values values(*kernel.entry, declarations);
    const BodyPrinter printer(structure, values, declarations);
    if (const llvm::Instruction* instruction = values.inexpressible()) {
        std::string code;
        llvm::raw_string_ostream(code) << *instruction;
        return refuse(*instruction, text("WebGPU has nothing for this operation, which in LLVM's terms is '{}'",
                                         llvm::StringRef(code).split(", !").first.trim().str()));
    }
    if (const llvm::Instruction* instruction = printer.too_deep()) {
        return refuse(*instruction,
                      text("WebGPU cannot nest loops and conditions more than {} deep", deepest_statement));
    }
    return Printed{declarations.preamble(threads) + printer.body() + "}\n", declarations.workgroup_bytes()};
}

}  // namespace lanewise::compiler::wgsl
