#include "llm/constraint/terms.hpp"

#include <algorithm>

namespace lanewise::llm::schemas {
namespace {

template <class T>
void append_missing(std::vector<T>& list, const std::vector<T>& more) {
    for (const T& each : more) {
        if (!std::ranges::contains(list, each)) list.push_back(each);
    }
}

std::size_t size_of(const Term& term) { return term.parts.size() + 2 * term.picks.size(); }

}  // namespace

Result<Terms> TermExpander::expand(const Schemas& schemas) {
    Terms terms(1);
    for (const Schema* schema : schemas) {
        const Terms* factor = LW_TRY(terms_of(*schema, 0));
        terms = LW_TRY(schema->placed(product(terms, *factor)));
    }
    return terms;
}

Result<const Terms*> TermExpander::terms_of(const Schema& schema, std::size_t depth) {
    const auto [known, is_new] = known_.try_emplace(&schema);
    if (known->second) return &*known->second;
    if (!is_new)
        return schema.fault(ErrorKind::invalid_argument, "'$ref' leads back here with no array or object between");
    if (depth > max_schema_nesting) {
        return schema.fault(
            ErrorKind::unsupported,
            text("'$ref', 'allOf', 'anyOf' and 'oneOf' nest too deep; the limit is {}", max_schema_nesting));
    }

    Terms terms{{schema.types, schema.has_details ? Schemas{&schema} : Schemas{}}};
    for (const Schema* part : schema.all_of) {
        const Terms* factor = LW_TRY(terms_of(*part, depth + 1));
        terms = LW_TRY(schema.placed(product(terms, *factor)));
    }
    for (const Choice& choice : schema.choices) {
        const Terms factor = LW_TRY(terms_of(choice, depth + 1));
        terms = LW_TRY(schema.placed(product(terms, factor)));
    }
    if (schema.nullable) LW_TRY(schema.placed(append(terms, {nulls})));
    return &known->second.emplace(std::move(terms));
}

Result<Terms> TermExpander::terms_of(const Choice& choice, std::size_t depth) {
    Terms terms;
    for (std::size_t branch = 0; branch < choice.branches.size(); ++branch) {
        for (Term term : *LW_TRY(terms_of(*choice.branches[branch], depth))) {
            if (choice.exclusive) term.picks.push_back({&choice, branch});
            LW_TRY(choice.owner->placed(append(terms, std::move(term))));
        }
    }
    return terms;
}

Result<Terms> TermExpander::product(const Terms& left, const Terms& right) {
    LW_TRY(budget_.spend(left.size() * right.size()));
    Terms terms;
    for (const Term& one : left) {
        for (const Term& other : right) {
            if ((one.types & other.types) == 0) continue;
            LW_TRY(budget_.spend((size_of(one) + size_of(other)) * size_of(other)));
            Term both = one;
            both.types &= other.types;
            append_missing(both.parts, other.parts);
            append_missing(both.picks, other.picks);
            LW_TRY(append(terms, std::move(both)));
        }
    }
    return terms;
}

Result<void> TermExpander::append(Terms& terms, Term term) {
    if (terms.size() == max_alternatives) {
        return failure(ErrorKind::unsupported,
                       "'anyOf', 'oneOf' and 'enum' give too many alternatives; the limit is {}", max_alternatives);
    }
    return budget_.spend(32 + 2 * size_of(terms.emplace_back(std::move(term))));
}

}  // namespace lanewise::llm::schemas
