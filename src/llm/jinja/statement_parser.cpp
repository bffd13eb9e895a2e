#include "llm/jinja/parser.hpp"

#include <algorithm>

namespace lanewise::llm::jinja {
namespace {

void require_assignable(const Expression& target) {
    if (target.form != Form::variable && target.form != Form::tuple)
        fail(ErrorKind::bad_data, {"cannot assign to this"});
    for (const Expression* part : target.operands) require_assignable(*part);
}

}  // namespace

const Token& Parser::peek(std::size_t ahead) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }

const Token& Parser::advance() {
    const Token& token = peek();
    ++next_;
    budget->line = peek().line;
    return token;
}

bool Parser::sees(std::string_view word, std::size_t ahead) const {
    const Token& token = peek(ahead);
    return (token.kind == TokenKind::name || token.kind == TokenKind::symbol) && token.text == word;
}

bool Parser::accept(std::string_view word) {
    if (!sees(word)) return false;
    advance();
    return true;
}

void Parser::expect(std::string_view word) {
    if (!accept(word)) expected("'" + std::string(word) + "'");
}

const Token& Parser::expect(TokenKind kind, std::string_view description) {
    if (peek().kind != kind) expected(description);
    return advance();
}

void Parser::expected(std::string_view description) const {
    if (peek().kind == TokenKind::end) fail(ErrorKind::bad_data, {"expected ", description, " before the end"});
    fail(ErrorKind::bad_data, {"expected ", description, ", not '", peek().text.substr(0, 100), "'"});
}

Expression* Parser::node(Form form, std::initializer_list<Expression*> operands) {
    return &program_.expressions.emplace_back(Expression{.form = form, .line = peek().line, .operands = operands});
}

Expression* Parser::constant(const Value& value) {
    Expression* result = node(Form::constant);
    result->constant = value;
    return result;
}

Expression* Parser::string_constant(std::string_view bytes) { return constant(Text::literal(*program_.intern(bytes))); }

Expression* Parser::named(Form form, std::initializer_list<Expression*> operands) {
    Expression* result = node(form, operands);
    result->name = program_.intern(expect(TokenKind::name, "a name").text);
    result->constant = Text::literal(*result->name);
    return result;
}

Statement* Parser::statement(Action action) {
    return &program_.statements.emplace_back(Statement{.action = action, .line = peek().line});
}

std::string_view Parser::read_block(Block& block, Phrases ends) {
    const Nesting nesting(max_syntax_depth);
    while (peek().kind != TokenKind::end) {
        if (peek().kind == TokenKind::tag_begin) {
            advance();
            for (const std::string_view end : ends) {
                if (accept(end)) return end;
            }
            block.statements.push_back(read_statement());
            expect(TokenKind::tag_end, "'%}'");
            continue;
        }
        Statement* output = block.statements.emplace_back(statement(Action::output));
        const Token& token = advance();
        output->value = token.kind == TokenKind::text ? string_constant(token.text) : read_expressions();
        if (token.kind != TokenKind::text) expect(TokenKind::tag_end, "'}}'");
    }
    if (ends.size() != 0) expected("'" + std::string(*ends.begin()) + "'");
    return {};
}

std::string_view Parser::read_body(Block& block, Phrases ends) {
    accept(":");
    expect(TokenKind::tag_end, "'%}'");
    return read_block(block, ends);
}

Statement* Parser::read_statement() {
    if (accept("if")) return read_if();
    if (accept("for")) return read_for();
    if (accept("set")) return read_set();
    if (accept("macro")) return read_macro();
    if (accept("call")) return read_call();
    if (accept("filter")) return read_filter_block();
    if (accept("with")) return read_with();
    if (accept("break")) return statement(Action::leave_loop);
    if (accept("continue")) return statement(Action::next_iteration);
    if (accept("generation")) {
        Statement* block = statement(Action::with);
        read_body(block->body, {"endgeneration"});
        return block;
    }
    if (accept("print")) {
        Statement* output = statement(Action::output);
        output->value = read_expression();
        return output;
    }
    for (const std::string_view tag : {"autoescape", "block", "extends", "from", "import", "include"}) {
        if (sees(tag)) refuse({"the tag '", tag, "'"});
    }
    fail(ErrorKind::bad_data, {"unexpected tag '", peek().text.substr(0, 100), "'"});
}

Expression* Parser::read_target(bool with_namespace) {
    const auto read_one = [&] {
        Expression* target = read_primary();
        require_assignable(*target);
        return with_namespace && target->form == Form::variable && accept(".") ? named(Form::attribute, {target})
                                                                               : target;
    };
    Expression* first = read_one();
    if (!sees(",")) return first;
    Expression* tuple = node(Form::tuple, {first});
    while (accept(",")) tuple->operands.push_back(read_one());
    return tuple;
}

void Parser::read_parameters(Statement& macro) {
    expect("(");
    while (!accept(")")) {
        if (!macro.parameters.empty()) expect(",");
        Parameter parameter{named(Form::variable)};
        if (accept("=")) {
            parameter.value = read_expression();
        } else if (!macro.parameters.empty() && macro.parameters.back().value != nullptr) {
            expected("a default");
        }
        macro.parameters.push_back(parameter);
    }
}

Statement* Parser::read_if() {
    Statement* choice = statement(Action::choice);
    for (std::string_view tag = "if"; tag != "endif";) {
        Statement* branch = choice->body.statements.emplace_back(statement(Action::branch));
        if (tag != "else") branch->condition = read_expressions(false);
        tag = tag == "else" ? read_body(branch->body, {"endif"}) : read_body(branch->body, {"endif", "elif", "else"});
    }
    return choice;
}

Statement* Parser::read_for() {
    Statement* loop = statement(Action::loop);
    loop->target = read_target(false);
    expect("in");
    loop->value = read_expressions(false);
    if (accept("if")) loop->condition = read_expression();
    loop->recursive = accept("recursive");
    if (read_body(loop->body, {"endfor", "else"}) == "else") read_body(loop->otherwise, {"endfor"});
    return loop;
}

Statement* Parser::read_set() {
    Statement* set = statement(Action::assign);
    set->target = read_target(true);
    if (accept("=")) {
        set->value = read_expressions();
        return set;
    }
    set->action = Action::capture;
    set->value = node(Form::captured);
    while (accept("|")) set->value = read_filter(set->value);
    read_body(set->body, {"endset"});
    return set;
}

Statement* Parser::read_filter_block() {
    Statement* block = statement(Action::capture);
    block->value = read_filter(node(Form::captured));
    while (accept("|")) block->value = read_filter(block->value);
    read_body(block->body, {"endfilter"});
    return block;
}

Statement* Parser::read_with() {
    Statement* with = statement(Action::with);
    while (peek().kind != TokenKind::tag_end) {
        if (!with->parameters.empty()) expect(",");
        Expression* target = read_target(false);
        expect("=");
        with->parameters.push_back({target, read_expression()});
    }
    read_body(with->body, {"endwith"});
    return with;
}

Statement* Parser::read_macro() {
    Statement* macro = statement(Action::macro);
    macro->target = named(Form::variable);
    read_parameters(*macro);
    read_body(macro->body, {"endmacro"});
    return macro;
}

Statement* Parser::read_call() {
    Statement* call = statement(Action::call);
    if (sees("(")) read_parameters(*call);
    call->value = read_expression();
    if (call->value->form != Form::call) expected("a call");
    read_body(call->body, {"endcall"});
    return call;
}

void parse(std::string_view source, Program& program) { Parser(source, program).read_block(program.body, {}); }

}  // namespace lanewise::llm::jinja
