#pragma once

#include "llm/jinja/lexer.hpp"
#include "llm/jinja/syntax.hpp"

namespace lanewise::llm::jinja {

/// Recursive descent. The budget's line follows the current token.
class Parser {
public:
    Parser(std::string_view source, Program& program) : tokens_(tokenize(source)), program_(program) {
        budget->line = peek().line;
    }

    /// Stops after the first tag name that is one of `ends`, and returns it. With no `ends`, reads to the end.
    std::string_view read_block(Block& block, Phrases ends);

private:
    [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
    const Token& advance();
    /// Of a name or a symbol.
    [[nodiscard]] bool sees(std::string_view word, std::size_t ahead = 0) const;
    bool accept(std::string_view word);
    void expect(std::string_view word);
    const Token& expect(TokenKind kind, std::string_view description);
    [[noreturn]] void expected(std::string_view description) const;

    Expression* node(Form form, std::initializer_list<Expression*> operands = {});
    Expression* constant(const Value& value);
    Expression* string_constant(std::string_view bytes);
    /// A node with the next token as its name.
    Expression* named(Form form, std::initializer_list<Expression*> operands = {});

    /// An expression, or a tuple without parentheses.
    Expression* read_expressions(bool with_conditional = true);
    Expression* read_expression(bool with_conditional = true);
    Expression* read_logical(Form form);
    Expression* read_not();
    std::optional<Operator> accept_operator(int precedence);
    Expression* read_operators(int precedence);
    Expression* read_unary(bool with_filters);
    Expression* read_primary();
    Expression* read_number();
    Expression* read_collection(Form form, std::string_view closing);
    Expression* read_postfix(Expression* subject);
    Expression* read_subscript(Expression* subject);
    Expression* read_filter(Expression* subject);
    Expression* read_test(Expression* subject);
    Expression* read_arguments(Expression* call);

    Statement* statement(Action action);
    Statement* read_statement();
    std::string_view read_body(Block& block, Phrases ends);
    Expression* read_target(bool with_namespace);
    void read_parameters(Statement& macro);
    Statement* read_if();
    Statement* read_for();
    Statement* read_set();
    Statement* read_filter_block();
    Statement* read_with();
    Statement* read_macro();
    Statement* read_call();

    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    Program& program_;
};

}  // namespace lanewise::llm::jinja
