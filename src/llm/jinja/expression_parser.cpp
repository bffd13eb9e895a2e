#include "llm/jinja/parser.hpp"

namespace lanewise::llm::jinja {
namespace {

struct Spelling {
    std::string_view word;
    Operator operation;
    int precedence;
};

constexpr int tightest_precedence = 4;
constexpr Spelling spellings[] = {
    {"==", Operator::equal, 0},        {"!=", Operator::not_equal, 0}, {"<", Operator::less, 0},
    {"<=", Operator::less_equal, 0},   {">", Operator::greater, 0},    {">=", Operator::greater_equal, 0},
    {"in", Operator::in, 0},           {"+", Operator::add, 1},        {"-", Operator::subtract, 1},
    {"~", Operator::concatenate, 2},   {"*", Operator::multiply, 3},   {"/", Operator::divide, 3},
    {"//", Operator::floor_divide, 3}, {"%", Operator::modulo, 3},     {"**", Operator::power, 4},
};

}  // namespace

Expression* Parser::read_expressions(bool with_conditional) {
    Expression* first = read_expression(with_conditional);
    if (!sees(",")) return first;
    Expression* tuple = node(Form::tuple, {first});
    while (accept(",") && peek().kind != TokenKind::tag_end && !sees(")")) {
        tuple->operands.push_back(read_expression(with_conditional));
    }
    return tuple;
}

Expression* Parser::read_expression(bool with_conditional) {
    const Nesting nesting(max_syntax_depth);
    Expression* value = read_logical(Form::logical_or);
    while (with_conditional && accept("if")) {
        value = node(Form::conditional, {value, read_logical(Form::logical_or)});
        if (accept("else")) value->operands.push_back(read_expression());
    }
    return value;
}

Expression* Parser::read_logical(Form form) {
    const std::string_view word = form == Form::logical_or ? "or" : "and";
    const auto read_operand = [&] { return form == Form::logical_or ? read_logical(Form::logical_and) : read_not(); };
    Expression* first = read_operand();
    if (!sees(word)) return first;
    Expression* chain = node(form, {first});
    while (accept(word)) chain->operands.push_back(read_operand());
    return chain;
}

Expression* Parser::read_not() {
    if (!accept("not")) return read_operators(0);
    const Nesting nesting(max_syntax_depth);
    return node(Form::logical_not, {read_not()});
}

std::optional<Operator> Parser::accept_operator(int precedence) {
    if (precedence == 0 && sees("in", 1) && accept("not") && accept("in")) return Operator::not_in;
    for (const Spelling& spelling : spellings) {
        if (spelling.precedence == precedence && accept(spelling.word)) return spelling.operation;
    }
    return std::nullopt;
}

Expression* Parser::read_operators(int precedence) {
    if (precedence > tightest_precedence) return read_unary(true);
    Expression* first = read_operators(precedence + 1);
    Expression* chain = nullptr;
    while (const std::optional<Operator> operation = accept_operator(precedence)) {
        if (chain == nullptr) chain = node(precedence == 0 ? Form::comparison : Form::arithmetic, {first});
        chain->operators.push_back(*operation);
        chain->operands.push_back(read_operators(precedence + 1));
    }
    return chain != nullptr ? chain : first;
}

Expression* Parser::read_unary(bool with_filters) {
    Expression* value = nullptr;
    if (sees("-") || sees("+")) {
        const Nesting nesting(max_syntax_depth);
        const Form form = advance().text == "-" ? Form::negative : Form::positive;
        value = node(form, {read_unary(false)});
    } else {
        value = read_postfix(read_primary());
    }
    while (with_filters) {
        if (accept("|")) {
            value = read_filter(value);
        } else if (accept("is")) {
            value = read_test(value);
        } else if (sees("(")) {
            value = read_arguments(node(Form::call, {value}));
        } else {
            break;
        }
    }
    return value;
}

Expression* Parser::read_primary() {
    if (accept("true") || accept("True")) return constant(true);
    if (accept("false") || accept("False")) return constant(false);
    if (accept("none") || accept("None")) return constant(Value::none());
    if (peek().kind == TokenKind::name) return named(Form::variable);
    if (peek().kind == TokenKind::integer || peek().kind == TokenKind::real) return read_number();
    if (peek().kind == TokenKind::string) {
        std::string joined;
        while (peek().kind == TokenKind::string) joined += advance().text;
        return string_constant(joined);
    }
    if (accept("[")) return read_collection(Form::list, "]");
    if (accept("{")) return read_collection(Form::dictionary, "}");
    if (!accept("(")) expected("an expression");
    Expression* inner = sees(")") ? node(Form::tuple) : read_expressions();
    expect(")");
    return inner;
}

Expression* Parser::read_number() {
    const std::string& digits = peek().text;
    Value number;
    if (peek().kind == TokenKind::real) {
        number = *parse_real(digits);
    } else if (const std::optional<std::int64_t> whole = parse_integer(digits, 0)) {
        number = *whole;
    } else {
        expected("a number");
    }
    advance();
    return constant(number);
}

Expression* Parser::read_collection(Form form, std::string_view closing) {
    Expression* collection = node(form);
    while (!sees(closing)) {
        collection->operands.push_back(read_expression());
        if (form == Form::dictionary) {
            expect(":");
            collection->operands.push_back(read_expression());
        }
        if (!accept(",")) break;
    }
    expect(closing);
    return collection;
}

Expression* Parser::read_postfix(Expression* subject) {
    while (true) {
        if (accept(".")) {
            subject = peek().kind == TokenKind::integer ? node(Form::item, {subject, read_number()})
                                                        : named(Form::attribute, {subject});
        } else if (accept("[")) {
            subject = read_subscript(subject);
            expect("]");
        } else if (sees("(")) {
            subject = read_arguments(node(Form::call, {subject}));
        } else {
            return subject;
        }
    }
}

Expression* Parser::read_subscript(Expression* subject) {
    if (sees("]")) return node(Form::item, {subject, node(Form::tuple)});
    const auto read_bound = [&] { return sees(":") || sees("]") ? constant(Value::none()) : read_expression(); };
    Expression* start = sees(":") ? constant(Value::none()) : read_expressions();
    if (!accept(":")) return node(Form::item, {subject, start});
    Expression* stop = read_bound();
    return node(Form::slice, {subject, start, stop, accept(":") ? read_bound() : constant(Value::none())});
}

Expression* Parser::read_filter(Expression* subject) {
    Expression* filter = named(Form::filter, {subject});
    return sees("(") ? read_arguments(filter) : filter;
}

Expression* Parser::read_test(Expression* subject) {
    const bool negated = accept("not");
    Expression* test = named(Form::test, {subject});
    const bool sees_operand = peek().kind >= TokenKind::name && peek().kind <= TokenKind::real;
    if (sees("(")) {
        read_arguments(test);
    } else if (sees("is")) {
        expected("the end of the test");
    } else if ((sees_operand || sees("[") || sees("{")) && !sees("else") && !sees("or") && !sees("and")) {
        test->operands.push_back(read_postfix(read_primary()));
    }
    return negated ? node(Form::logical_not, {test}) : test;
}

Expression* Parser::read_arguments(Expression* call) {
    expect("(");
    bool positional_is_over = false;
    while (!sees(")")) {
        Expression* argument = nullptr;
        if (sees("*") || sees("**")) {
            argument = node(advance().text == "*" ? Form::spread : Form::spread_named);
        } else if (peek().kind == TokenKind::name && sees("=", 1)) {
            argument = named(Form::keyword);
            advance();
        } else if (positional_is_over) {
            expected("a keyword argument");
        }
        positional_is_over = argument != nullptr;
        Expression* value = read_expression();
        if (argument != nullptr) argument->operands = {value};
        call->operands.push_back(argument != nullptr ? argument : value);
        if (!accept(",")) break;
    }
    expect(")");
    return call;
}

}  // namespace lanewise::llm::jinja
