#include "llm/jinja/renderer.hpp"

namespace lanewise::llm::jinja {

Scope::Scope(Scope* outer, const Block& block) : outer_(outer) {
    bindings_.reserve(block.locals.size() + 2);
    for (const Name name : block.locals) bindings_.push_back({name, Value::undefined(Text::borrowed(*name))});
}

Scope::~Scope() {
    if (anchor_) *anchor_ = nullptr;
}

const Value* Scope::find(Name name) const {
    for (const Scope* scope = this; scope != nullptr; scope = scope->outer_) {
        spend(1 + scope->bindings_.size() / 16);
        for (const Binding& binding : scope->bindings_) {
            if (binding.name == name) return &binding.value;
        }
    }
    return nullptr;
}

void Scope::set(Name name, Value value) {
    spend(1 + bindings_.size() / 16);
    for (Binding& binding : bindings_) {
        if (binding.name != name) continue;
        binding.value = std::move(value);
        return;
    }
    bindings_.push_back({name, std::move(value)});
}

std::shared_ptr<Scope*> Scope::anchor() {
    if (!anchor_) anchor_ = std::allocate_shared<Scope*>(Metered<Scope*>(), this);
    return anchor_;
}

Scope& Loop::outer_scope() const {
    if (scope == nullptr) refuse({"using 'loop' after its loop"});
    return *scope;
}

const Value* Loop::item(std::size_t position) {
    const std::span<const Value> items = source.items();
    if (statement->condition == nullptr) return position < items.size() ? &items[position] : nullptr;
    while (accepted.size() <= position && tried < items.size()) {
        const Value& candidate = items[tried++];
        if (renderer->passes_condition(*statement, candidate, outer_scope())) accepted.push_back(&candidate);
    }
    return position < accepted.size() ? accepted[position] : nullptr;
}

std::size_t Loop::length() {
    if (statement->condition == nullptr) return source.items().size();
    item(source.items().size());
    return accepted.size();
}

Value Loop::attribute(const Text& name) {
    const std::string_view word = name.view();
    if (word == "index0") return index;
    if (word == "index") return index + 1;
    if (word == "first") return index == 0;
    if (word == "last") return item(index + 1) == nullptr;
    if (word == "length") return length();
    if (word == "revindex") return length() - index;
    if (word == "revindex0") return length() - index - 1;
    if (word == "depth") return level + 1;
    if (word == "depth0") return level;
    const Value* neighbor = word == "nextitem"                ? item(index + 1)
                            : word == "previtem" && index > 0 ? item(index - 1)
                                                              : nullptr;
    return neighbor != nullptr ? *neighbor : Value::undefined(name);
}

}  // namespace lanewise::llm::jinja
