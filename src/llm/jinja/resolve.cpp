// Jinja2 decides at compile time where a name starts out. If a block's first mention of a name is an assignment
// outside any `if`, and no enclosing block mentions it, then it starts out undefined. So a loop or a macro that runs
// before the assignment does not see the variable of that name.

#include "llm/jinja/syntax.hpp"

namespace lanewise::llm::jinja {
namespace {

class Resolver {
public:
    Resolver(const Program& program, Block& block, const Resolver* outer)
        : program_(program), block_(block), outer_(outer), in_loop_(outer != nullptr && outer->in_loop_) {}

    void run() {
        visit(block_, false);
        for (Statement* statement : nested_) enter(*statement);
    }

private:
    [[nodiscard]] bool is_mentioned(Name name) const {
        return mentioned_.contains(name) || (outer_ != nullptr && outer_->is_mentioned(name));
    }

    void note_special_name(Name name) const {
        if (name != program_.caller && name != program_.varargs && name != program_.kwargs) return;
        for (const Resolver* scope = this; scope != nullptr; scope = scope->outer_) {
            if (scope->macro_ == nullptr || scope->assigned_first_.contains(name)) continue;
            scope->macro_->uses_caller |= name == program_.caller;
            scope->macro_->uses_varargs |= name == program_.varargs;
            scope->macro_->uses_kwargs |= name == program_.kwargs;
        }
    }

    void read(Expression* expression, bool conditional) {
        if (expression == nullptr) return;
        budget->line = expression->line;
        const Nesting nesting(max_evaluation_depth);
        if (expression->form == Form::variable) {
            mentioned_.insert(expression->name);
            note_special_name(expression->name);
        } else if (expression->form == Form::filter || expression->form == Form::test) {
            const bool is_test = expression->form == Form::test;
            expression->filter = is_test ? find_test(*expression->name) : find_filter(*expression->name);
            if (expression->filter == nullptr && !conditional) refuse_unknown(is_test, *expression->name);
        }
        for (Expression* operand : expression->operands)
            read(operand, conditional || expression->form == Form::conditional);
    }

    void write(Expression* target, bool starts_undefined) {
        budget->line = target->line;
        if (target->form == Form::attribute) return read(target, false);
        for (Expression* part : target->operands) write(part, starts_undefined);
        if (target->form != Form::variable) return;
        if (target->name == program_.loop && in_loop_) fail(ErrorKind::bad_data, {"cannot assign to 'loop' in a loop"});
        if (starts_undefined && !is_mentioned(target->name)) block_.locals.push_back(target->name);
        if (mentioned_.insert(target->name).second) assigned_first_.insert(target->name);
    }

    /// The parts of statements that belong to this block's scope.
    void visit(Block& block, bool conditional) {
        for (Statement* statement : block.statements) {
            const Action action = statement->action;
            budget->line = statement->line;
            if ((action == Action::leave_loop || action == Action::next_iteration) && !in_loop_) {
                fail(ErrorKind::bad_data, {"'break' and 'continue' need a loop"});
            }
            if (action == Action::choice || action == Action::branch) {
                read(statement->condition, true);
                visit(statement->body, true);
                continue;
            }
            if (action != Action::capture) read(statement->value, conditional);
            if (action == Action::with) {
                for (const Parameter& parameter : statement->parameters) read(parameter.value, conditional);
            }
            if (action != Action::loop && statement->target != nullptr) write(statement->target, !conditional);
            if (action >= Action::loop && action <= Action::call && action != Action::assign)
                nested_.push_back(statement);
        }
    }

    void enter(Statement& statement) const {
        Resolver inner(program_, statement.body, this);
        if (statement.action == Action::macro || statement.action == Action::call) {
            inner.macro_ = &statement;
            inner.in_loop_ = false;
        }
        for (const Parameter& parameter : statement.parameters) inner.write(parameter.target, false);
        if (inner.macro_ != nullptr) {
            for (const Parameter& parameter : statement.parameters) inner.read(parameter.value, false);
        }
        if (statement.action == Action::capture) inner.read(statement.value, false);
        if (statement.action == Action::loop) {
            inner.in_loop_ = true;
            inner.write(statement.target, false);
            Resolver otherwise(program_, statement.otherwise, this);
            otherwise.in_loop_ = in_loop_ && !statement.recursive;
            otherwise.run();
            Resolver(program_, statement.body, this).read(statement.condition, false);
        }
        inner.run();
    }

    const Program& program_;
    Block& block_;
    const Resolver* outer_;
    bool in_loop_;
    Statement* macro_ = nullptr;
    std::set<Name> mentioned_;
    std::set<Name> assigned_first_;
    std::vector<Statement*> nested_;
};

}  // namespace

void resolve(Program& program) { Resolver(program, program.body, nullptr).run(); }

}  // namespace lanewise::llm::jinja
