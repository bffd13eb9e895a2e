#pragma once
// A compiled template. Nodes point at each other and own no other, so freeing them does not recurse.

#include "llm/jinja/builtins.hpp"
#include "llm/jinja/operators.hpp"

#include <deque>
#include <set>

namespace lanewise::llm::jinja {

/// Interned: equal names have one address.
using Name = const std::string*;

/// With what `operands` holds.
enum class Form : std::uint8_t {
    constant,
    variable,
    captured,      ///< The text of a `set` or `filter` block, where its filters begin.
    list,          ///< The items.
    tuple,         ///< The items.
    dictionary,    ///< Keys and values in turn.
    attribute,     ///< The object. `constant` is the name.
    item,          ///< The object and the key.
    slice,         ///< The object, start, stop and step.
    call,          ///< The callee, then arguments.
    filter,        ///< The subject, then arguments.
    test,          ///< The subject, then arguments.
    keyword,       ///< An argument's or a parameter's value. `constant` is the name.
    spread,        ///< An argument after `*`.
    spread_named,  ///< An argument after `**`.
    negative,
    positive,
    logical_not,
    logical_and,
    logical_or,
    arithmetic,   ///< Two or more, from left to right, with `operators` between.
    comparison,   ///< Two or more, with `operators` between.
    conditional,  ///< The value, the condition, and the other value if there is one.
};

struct Expression {
    Form form = Form::constant;
    std::uint32_t line = 0;
    std::vector<Expression*> operands;
    std::vector<Operator> operators;
    Value constant;  ///< Holds no object, so threads share nothing that changes.
    Name name = nullptr;
    Filter filter = nullptr;  ///< Null for an unknown filter or test, which fails only if it is reached.
};

enum class Action : std::uint8_t {
    output,   ///< `value`.
    choice,   ///< `body` holds branches.
    branch,   ///< `body` if `condition`, which an `else` lacks.
    loop,     ///< `body` for `target` in `value` if `condition`, or else `otherwise`.
    assign,   ///< `target` = `value`.
    capture,  ///< `value`, which filters `body`'s text, goes to `target`, or else to the output.
    with,     ///< `body`, with `parameters`.
    macro,    ///< `target` = `body` as a function of `parameters`.
    call,     ///< The call `value`, whose caller is `body` as a function of `parameters`.
    leave_loop,
    next_iteration,
};

struct Statement;

struct Block {
    std::vector<Statement*> statements;
    /// Undefined from the block's start, whatever the variables hold. See `resolve`.
    std::vector<Name> locals;
};

struct Parameter {
    Expression* target = nullptr;
    Expression* value = nullptr;
};

struct Statement {
    Action action = Action::output;
    std::uint32_t line = 0;
    Expression* target = nullptr;
    Expression* value = nullptr;
    Expression* condition = nullptr;
    std::vector<Parameter> parameters;
    Block body;
    Block otherwise;
    bool recursive = false;
    /// A macro accepts each of these only if its body mentions it.
    bool uses_caller = false;
    bool uses_varargs = false;
    bool uses_kwargs = false;
};

struct Program {
    Name intern(std::string_view word) { return &*strings.emplace(word).first; }

    std::string name;
    Block body;
    std::deque<Expression> expressions;
    std::deque<Statement> statements;
    std::set<std::string, std::less<>> strings;
    Name loop = intern("loop");
    Name caller = intern("caller");
    Name varargs = intern("varargs");
    Name kwargs = intern("kwargs");
};

void parse(std::string_view source, Program& program);

/// Binds filters and tests, finds each block's locals and each macro's special names, and rejects what is misplaced.
void resolve(Program& program);

}  // namespace lanewise::llm::jinja
