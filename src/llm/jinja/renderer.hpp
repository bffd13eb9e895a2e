#pragma once
// Walks a compiled template. One Renderer serves one rendering.

#include "llm/jinja/syntax.hpp"

namespace lanewise::llm::jinja {

class Renderer;

/// Lives on the stack while its block runs.
class Scope {
public:
    Scope(Scope* outer, const Block& block);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

    [[nodiscard]] const Value* find(Name name) const;
    void set(Name name, Value value);
    /// Points at this scope while it lives, and then at nothing.
    std::shared_ptr<Scope*> anchor();

private:
    struct Binding {
        Name name;
        Value value;
    };

    Scope* outer_;
    std::vector<Binding, Metered<Binding>> bindings_;
    std::shared_ptr<Scope*> anchor_;
};

struct Macro : Object {
    const Statement* definition = nullptr;
    std::shared_ptr<Scope*> scope;
};

/// A loop's condition is tried on each item as late as possible, because the body may change what it reads.
struct Loop : Object {
    /// Null past the end.
    const Value* item(std::size_t position);
    std::size_t length();
    Value attribute(const Text& name);
    /// Where the loop stands. Rejects a loop that has ended.
    [[nodiscard]] Scope& outer_scope() const;

    Renderer* renderer = nullptr;
    const Statement* statement = nullptr;
    Scope* scope = nullptr;         ///< Null once the loop has ended.
    Value* last_changed = nullptr;  ///< On the stack, since it may hold this loop.
    Value source;
    std::size_t tried = 0;  ///< Of the source's items, by the condition.
    std::vector<const Value*, Metered<const Value*>> accepted;
    std::size_t index = 0;
    std::size_t level = 0;  ///< Of recursion.
};

class Renderer {
public:
    Renderer(const Program& program, Value variables) : program_(program), variables_(std::move(variables)) {}

    Text render();
    bool passes_condition(const Statement& loop, const Value& item, Scope& outer);

private:
    enum class Flow : std::uint8_t { onward, leave_loop, next_iteration };

    Flow execute(const Block& block, Scope& scope, Text& out);
    Flow execute(const Statement& statement, Scope& scope, Text& out);
    Flow run_loop(const Statement& statement, const Value& source, std::size_t level, Scope& scope, Text& out);
    Flow run_capture(const Statement& statement, Scope& scope, Text& out);
    Flow run_with(const Statement& statement, Scope& scope, Text& out);
    void assign(const Expression& target, const Value& value, Scope& scope);
    static Value make_macro(const Statement& definition, Scope& scope);
    Text call_macro(const Macro& macro, const Arguments& arguments);

    Value evaluate(const Expression& expression, Scope& scope);
    Value evaluate_variable(const Expression& variable, const Scope& scope) const;
    Value evaluate_collection(const Expression& collection, Scope& scope);
    Value evaluate_access(const Expression& access, Scope& scope);
    Value evaluate_chain(const Expression& chain, Scope& scope);
    Value evaluate_filter(const Expression& filter, Scope& scope);
    Value evaluate_call(const Expression& call, Scope& scope, const Statement* caller = nullptr);
    Arguments evaluate_arguments(const Expression& call, Scope& scope);
    Value make_namespace(const Arguments& arguments);

    const Program& program_;
    Value variables_;
    Text captured_;
    std::deque<Dictionary, Metered<Dictionary>> namespaces_;
};

}  // namespace lanewise::llm::jinja
