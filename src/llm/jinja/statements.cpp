#include "llm/jinja/printing.hpp"
#include "llm/jinja/renderer.hpp"

namespace lanewise::llm::jinja {
namespace {

/// A template can keep `loop` in a namespace, so it must forget the stack when the loop ends.
struct RunningLoop {
    RunningLoop() { state->last_changed = &last_changed; }
    RunningLoop(const RunningLoop&) = delete;
    RunningLoop& operator=(const RunningLoop&) = delete;
    ~RunningLoop() {
        state->scope = nullptr;
        state->last_changed = nullptr;
    }

    std::shared_ptr<Loop> state = make_object<Loop>();
    Value last_changed;
};

}  // namespace

Text Renderer::render() {
    Scope scope(nullptr, program_.body);
    Text out;
    execute(program_.body, scope, out);
    return out;
}

Renderer::Flow Renderer::execute(const Block& block, Scope& scope, Text& out) {
    const Nesting nesting(max_evaluation_depth);
    for (const Statement* statement : block.statements) {
        if (const Flow flow = execute(*statement, scope, out); flow != Flow::onward) return flow;
    }
    return Flow::onward;
}

Renderer::Flow Renderer::execute(const Statement& statement, Scope& scope, Text& out) {
    budget->line = statement.line;
    spend();
    switch (statement.action) {
        case Action::output: {
            const Value value = evaluate(*statement.value, scope);
            budget->line = statement.line;
            out.append(to_text(value));
            break;
        }
        case Action::choice:
            for (const Statement* branch : statement.body.statements) {
                if (branch->condition == nullptr || evaluate(*branch->condition, scope).truth()) {
                    return execute(branch->body, scope, out);
                }
            }
            break;
        case Action::branch: break;
        case Action::loop: return run_loop(statement, evaluate(*statement.value, scope), 0, scope, out);
        case Action::assign: assign(*statement.target, evaluate(*statement.value, scope), scope); break;
        case Action::capture: return run_capture(statement, scope, out);
        case Action::with: return run_with(statement, scope, out);
        case Action::macro: assign(*statement.target, make_macro(statement, scope), scope); break;
        case Action::call: out.append(evaluate_call(*statement.value, scope, &statement).text()); break;
        case Action::leave_loop: return Flow::leave_loop;
        case Action::next_iteration: return Flow::next_iteration;
    }
    return Flow::onward;
}

Renderer::Flow Renderer::run_loop(const Statement& statement, const Value& source, std::size_t level, Scope& scope,
                                  Text& out) {
    budget->line = statement.line;
    RunningLoop running;
    Loop& loop = *running.state;
    loop.renderer = this;
    loop.statement = &statement;
    loop.scope = &scope;
    loop.source = iterate(source);
    loop.depth = loop.source.depth() + 1;
    loop.level = level;
    const Value variable(Kind::loop, running.state);
    // As in Jinja2, the `else` block runs unless some iteration reaches the end of the body.
    bool completed_one = false;
    for (std::size_t index = 0; const Value* item = loop.item(index); ++index) {
        loop.index = index;
        Scope inner(&scope, statement.body);
        assign(*statement.target, *item, inner);
        inner.set(program_.loop, variable);
        const Flow flow = execute(statement.body, inner, out);
        if (flow == Flow::leave_loop) break;
        completed_one = completed_one || flow == Flow::onward;
    }
    if (completed_one) return Flow::onward;
    Scope inner(&scope, statement.otherwise);
    return execute(statement.otherwise, inner, out);
}

bool Renderer::passes_condition(const Statement& loop, const Value& item, Scope& outer) {
    Scope scope(&outer, {});
    assign(*loop.target, item, scope);
    return evaluate(*loop.condition, scope).truth();
}

Renderer::Flow Renderer::run_capture(const Statement& statement, Scope& scope, Text& out) {
    Scope inner(&scope, statement.body);
    Text text;
    if (const Flow flow = execute(statement.body, inner, text); flow != Flow::onward) return flow;
    // A filter's subject is evaluated before its arguments, so nothing else runs before this is taken.
    captured_ = std::move(text);
    const Value value = evaluate(*statement.value, inner);
    if (statement.target != nullptr) {
        assign(*statement.target, value, scope);
    } else {
        out.append(value.text());
    }
    return Flow::onward;
}

Renderer::Flow Renderer::run_with(const Statement& statement, Scope& scope, Text& out) {
    Scope inner(&scope, statement.body);
    for (const auto& [target, value] : statement.parameters) assign(*target, evaluate(*value, scope), inner);
    return execute(statement.body, inner, out);
}

void Renderer::assign(const Expression& target, const Value& value, Scope& scope) {
    if (target.form == Form::variable) return scope.set(target.name, value);
    budget->line = target.line;
    if (target.form == Form::attribute) {
        const Value owner = evaluate(*target.operands[0], scope);
        if (!owner.is(Kind::name_space)) owner.mismatch("a namespace");
        owner.as<Dictionary>().set(target.constant, value);
        owner.as<Dictionary>().depth = 0;
        return;
    }
    const Value parts = iterate(value);
    if (parts.items().size() != target.operands.size()) {
        reject({"cannot unpack ", std::to_string(parts.items().size()), " values into ",
                std::to_string(target.operands.size())});
    }
    for (std::size_t at = 0; at < target.operands.size(); ++at) assign(*target.operands[at], parts.items()[at], scope);
}

Value Renderer::make_macro(const Statement& definition, Scope& scope) {
    auto macro = make_object<Macro>();
    macro->definition = &definition;
    macro->scope = scope.anchor();
    return {Kind::macro, std::move(macro), definition.target != nullptr ? definition.target->constant.text() : Text()};
}

Text Renderer::call_macro(const Macro& macro, const Arguments& arguments) {
    if (*macro.scope == nullptr) refuse({"calling a macro after the block that defines it"});
    const Statement& definition = *macro.definition;
    Scope scope(*macro.scope, definition.body);
    std::span<const Value> positional = arguments.positional;
    Dictionary taken;
    const auto take_named = [&](const Value& name) {
        const Value* found = arguments.named.find(name);
        if (found != nullptr) taken.set(name, {});
        return found != nullptr ? *found : Value::undefined(name.text());
    };
    for (const auto& [target, fallback] : definition.parameters) {
        scope.set(target->name, positional.empty() ? take_named(target->constant) : positional.front());
        if (!positional.empty()) positional = positional.subspan(1);
    }
    if (definition.uses_caller) scope.set(program_.caller, take_named(Text::borrowed("caller")));
    if (definition.uses_varargs) {
        scope.set(program_.varargs, Value::sequence(copy_of(positional), Kind::tuple));
    } else if (!positional.empty()) {
        reject({"the macro is given too many arguments"});
    }
    auto others = make_object<Dictionary>();
    for (const auto& [name, value] : arguments.named.members()) {
        if (taken.find(name) != nullptr) continue;
        if (!definition.uses_kwargs) reject({"the macro takes no argument '", name.text().view().substr(0, 100), "'"});
        others->set(name, value);
    }
    if (definition.uses_kwargs) scope.set(program_.kwargs, Value(Kind::dictionary, std::move(others)));
    for (std::size_t at = arguments.positional.size(); at < definition.parameters.size(); ++at) {
        const auto& [target, fallback] = definition.parameters[at];
        if (fallback != nullptr && taken.find(target->constant) == nullptr)
            scope.set(target->name, evaluate(*fallback, scope));
    }
    Text out;
    execute(definition.body, scope, out);
    return out;
}

}  // namespace lanewise::llm::jinja
