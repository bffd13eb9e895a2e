#include "llm/jinja/renderer.hpp"

namespace lanewise::llm::jinja {

Value Renderer::evaluate(const Expression& expression, Scope& scope) {
    spend();
    if (expression.form == Form::constant) return expression.constant;
    budget->line = expression.line;
    const Nesting nesting(max_evaluation_depth);
    const auto operand = [&](std::size_t index) { return evaluate(*expression.operands[index], scope); };
    switch (expression.form) {
        case Form::variable: return evaluate_variable(expression, scope);
        case Form::captured: return std::exchange(captured_, {});
        case Form::list:
        case Form::tuple:
        case Form::dictionary: return evaluate_collection(expression, scope);
        case Form::attribute:
        case Form::item:
        case Form::slice: return evaluate_access(expression, scope);
        case Form::call: return evaluate_call(expression, scope);
        case Form::filter:
        case Form::test: return evaluate_filter(expression, scope);
        case Form::negative: return negate(operand(0));
        case Form::positive: return calculate(Operator::subtract, operand(0), false);
        case Form::logical_not: return !operand(0).truth();
        case Form::conditional:
            if (operand(1).truth()) return operand(0);
            return expression.operands.size() > 2 ? operand(2) : Value();
        default: return evaluate_chain(expression, scope);
    }
}

Value Renderer::evaluate_variable(const Expression& variable, const Scope& scope) const {
    if (const Value* local = scope.find(variable.name)) return *local;
    if (const Value* given = variables_.as<Dictionary>().find(variable.constant)) return *given;
    return {is_function(*variable.name) ? Kind::function : Kind::undefined, nullptr, variable.constant.text()};
}

Value Renderer::evaluate_collection(const Expression& collection, Scope& scope) {
    Values items;
    items.reserve(collection.operands.size());
    for (const Expression* operand : collection.operands) items.push_back(evaluate(*operand, scope));
    if (collection.form != Form::dictionary) {
        return Value::sequence(std::move(items), collection.form == Form::list ? Kind::list : Kind::tuple);
    }
    auto dictionary = make_object<Dictionary>();
    for (std::size_t at = 0; at < items.size(); at += 2) dictionary->set(items[at], items[at + 1]);
    return {Kind::dictionary, std::move(dictionary)};
}

Value Renderer::evaluate_access(const Expression& access, Scope& scope) {
    const Value subject = evaluate(*access.operands[0], scope);
    if (access.form == Form::attribute) return attribute_of(subject, access.constant);
    const Value key = evaluate(*access.operands[1], scope);
    if (access.form == Form::item) return item_of(subject, key);
    const Value stop = evaluate(*access.operands[2], scope);
    return slice_of(subject, key, stop, evaluate(*access.operands[3], scope));
}

Value Renderer::evaluate_chain(const Expression& chain, Scope& scope) {
    Value left = evaluate(*chain.operands[0], scope);
    for (std::size_t at = 1; at < chain.operands.size(); ++at) {
        if (chain.operators.empty() && left.truth() == (chain.form == Form::logical_or)) break;
        Value right = evaluate(*chain.operands[at], scope);
        budget->line = chain.operands[at]->line;
        if (chain.form == Form::comparison && !compare(chain.operators[at - 1], left, right)) return false;
        left = chain.form == Form::arithmetic ? calculate(chain.operators[at - 1], left, right) : std::move(right);
    }
    return chain.form == Form::comparison ? Value(true) : left;
}

Arguments Renderer::evaluate_arguments(const Expression& call, Scope& scope) {
    Arguments arguments;
    for (const Expression* argument : std::span(call.operands).subspan(1)) {
        if (argument->form < Form::keyword || argument->form > Form::spread_named) {
            arguments.positional.push_back(evaluate(*argument, scope));
            continue;
        }
        const Value value = evaluate(*argument->operands[0], scope);
        if (argument->form == Form::keyword) {
            arguments.add_named(argument->constant, value);
        } else if (argument->form == Form::spread) {
            const Value all = iterate(value);
            for (const Value& item : all.items()) arguments.positional.push_back(item);
        } else {
            if (!value.is(Kind::dictionary)) value.mismatch("a dict");
            for (const Member& member : value.as<Dictionary>().members()) arguments.add_named(member.key, member.value);
        }
    }
    budget->line = call.line;
    return arguments;
}

Value Renderer::evaluate_filter(const Expression& filter, Scope& scope) {
    const Value subject = evaluate(*filter.operands[0], scope);
    const Arguments arguments = evaluate_arguments(filter, scope);
    if (filter.filter == nullptr) refuse_unknown(filter.form == Form::test, *filter.name);
    return filter.filter(subject, arguments);
}

Value Renderer::evaluate_call(const Expression& call, Scope& scope, const Statement* caller) {
    const Value callee = evaluate(*call.operands[0], scope);
    Arguments arguments = evaluate_arguments(call, scope);
    if (caller != nullptr) arguments.add_named(Text::literal("caller"), make_macro(*caller, scope));
    switch (callee.kind()) {
        case Kind::macro: return call_macro(callee.as<Macro>(), arguments);
        case Kind::method: return call_method(callee.as<Method>().receiver, callee.name(), arguments);
        case Kind::function:
            return callee.name() == "namespace" ? make_namespace(arguments) : call_function(callee.name(), arguments);
        case Kind::joiner: return callee.as<Cursor>().position++ == 0 ? Value(Text()) : callee.as<Cursor>().current();
        case Kind::loop: {
            const Loop& loop = callee.as<Loop>();
            if (!loop.statement->recursive) reject({"only a recursive loop can be called"});
            Text out;
            run_loop(*loop.statement, arguments.bind({"iterable"}, 1)[0], loop.level + 1, loop.outer_scope(), out);
            return out;
        }
        default: callee.mismatch("something to call");
    }
}

Value Renderer::make_namespace(const Arguments& arguments) {
    const Value members = call_function("dict", arguments);
    Dictionary& owned = namespaces_.emplace_back(std::move(members.as<Dictionary>()));
    owned.depth = 0;
    return {Kind::name_space, std::shared_ptr<Object>(std::shared_ptr<Object>(), &owned)};
}

}  // namespace lanewise::llm::jinja
