#include "llm/constraint/grammar.hpp"

#include "llm/constraint/exclusion.hpp"
#include "llm/constraint/shapes.hpp"

namespace lanewise::llm::schemas {
namespace {

/// The rules of the values directly inside a shape: all that can be written, or only those that must be.
std::vector<RuleIndex> inner_rules(const Shape& shape, bool only_required) {
    std::vector<RuleIndex> rules;
    if (const auto* array = shape.as<ArrayShape>()) {
        rules = array->items;
        rules.resize(std::min<std::size_t>(rules.size(), only_required ? array->least : array->most));
    } else if (const auto* object = shape.as<ObjectShape>()) {
        for (std::size_t index = 0; index < object->properties.size() + (object->other_keys ? 1 : 0); ++index) {
            if (!only_required || object->is_required(index)) rules.push_back(object->member(index));
        }
    }
    return rules;
}

class GrammarCompiler {
public:
    Result<Grammar> compile(const JsonValue& json) {
        const Schema* root = LW_TRY(schemas_.read(json));
        numbers_.number_of({root});
        while (grammar_.rules.size() < numbers_.count()) LW_TRY(add_next_rule());
        measure_depths();
        if (grammar_.rules[0].depth == unbounded) {
            return culprit().fault(ErrorKind::invalid_argument,
                                   text("no value of up to {} levels satisfies it", max_document_nesting));
        }
        LW_TRY(check_picks());
        return std::move(grammar_);
    }

private:
    /// A shape of a rule, and a oneOf that it came through.
    using PickedShape = std::pair<ShapeIndex, Pick>;

    Result<void> add_next_rule() {
        Rule rule;
        std::vector<PickedShape>& picked = picked_.emplace_back();
        for (const Term& term : LW_TRY(expander_.expand(numbers_.schemas_of(grammar_.rules.size())))) {
            const std::vector<ShapeIndex>& shapes = *LW_TRY(shapes_of(term));
            LW_TRY(budget_.spend(6 * shapes.size() * term.picks.size()));
            rule.shapes.append_range(shapes);
            for (const Pick pick : term.picks) {
                for (const ShapeIndex shape : shapes) picked.emplace_back(shape, pick);
                const auto [rules, is_new] = branch_rules_.try_emplace(pick.choice);
                if (!is_new) continue;
                for (const Schema* branch : pick.choice->branches)
                    rules->second.push_back(numbers_.number_of({branch}));
            }
        }
        sort_distinct(rule.shapes);
        grammar_.rules.push_back(std::move(rule));
        return {};
    }

    Result<const std::vector<ShapeIndex>*> shapes_of(const Term& term) {
        const auto [known, is_new] = term_shapes_.try_emplace({term.types, term.parts});
        if (!is_new) return &known->second;
        for (Shape& shape : LW_TRY(builder_.shapes_of(term))) {
            LW_TRY(budget_.spend(128));
            known->second.push_back(grammar_.shapes.size());
            grammar_.shapes.push_back(std::move(shape));
        }
        return &known->second;
    }

    /// Round n finds the shapes whose shallowest value has n levels.
    void measure_depths() {
        std::vector<std::vector<RuleIndex>> needs;
        needs.reserve(grammar_.shapes.size());
        for (const Shape& shape : grammar_.shapes) needs.push_back(inner_rules(shape, true));
        for (std::uint32_t depth = 0; depth <= max_document_nesting; ++depth) {
            bool found_any = depth == 0;
            for (std::size_t index = 0; index < needs.size(); ++index) {
                Shape& shape = grammar_.shapes[index];
                const bool nests = shape.as<ArrayShape>() != nullptr || shape.as<ObjectShape>() != nullptr;
                if (shape.depth != unbounded || (nests && depth == 0)) continue;
                if (std::ranges::all_of(needs[index], [&](RuleIndex rule) { return has_value(rule); })) {
                    shape.depth = depth;
                    found_any = true;
                }
            }
            if (!found_any) return;
            for (Rule& rule : grammar_.rules) {
                if (rule.depth != unbounded) continue;
                for (const ShapeIndex shape : rule.shapes)
                    rule.depth = std::min(rule.depth, grammar_.shapes[shape].depth);
            }
        }
    }

    [[nodiscard]] bool has_value(RuleIndex rule) const { return grammar_.rules[rule].depth != unbounded; }

    /// The innermost schema that the document needs and that has no value.
    [[nodiscard]] const Schema& culprit() const {
        RuleIndex rule = 0;
        for (std::uint32_t depth = 0; depth < max_document_nesting && grammar_.rules[rule].shapes.size() == 1;
             ++depth) {
            const std::vector<RuleIndex> needs = inner_rules(grammar_.shapes[grammar_.rules[rule].shapes[0]], true);
            const auto empty = std::ranges::find_if(needs, [&](RuleIndex inner) { return !has_value(inner); });
            if (empty == needs.end() || numbers_.schemas_of(*empty)[0]->step.empty()) break;
            rule = *empty;
        }
        return *numbers_.schemas_of(rule)[0];
    }

    /// Only the rules that can be written are checked. The others just say what a branch admits.
    Result<void> check_picks() {
        Exclusion exclusion(grammar_, budget_);
        std::vector<bool> seen_rules(grammar_.rules.size()), seen_shapes(grammar_.shapes.size());
        for (std::vector<RuleIndex> pending{0}; !pending.empty();) {
            const RuleIndex rule = pending.back();
            pending.pop_back();
            if (seen_rules[rule]) continue;
            seen_rules[rule] = true;
            for (const auto& [shape, pick] : picked_[rule]) {
                LW_TRY(pick.choice->owner->placed(check_pick(exclusion, shape, pick)));
            }
            for (const ShapeIndex shape : grammar_.rules[rule].shapes) {
                if (seen_shapes[shape] || grammar_.shapes[shape].depth == unbounded) continue;
                seen_shapes[shape] = true;
                pending.append_range(inner_rules(grammar_.shapes[shape], false));
            }
        }
        return {};
    }

    Result<void> check_pick(Exclusion& exclusion, ShapeIndex shape, Pick pick) {
        const std::vector<RuleIndex>& branches = branch_rules_[pick.choice];
        for (std::size_t other = 0; other < branches.size(); ++other) {
            if (other == pick.branch || LW_TRY(exclusion.shape_avoids(shape, branches[other]))) continue;
            return failure(ErrorKind::unsupported,
                           "'oneOf' is not supported where a value may match two branches, as with {} and {}; "
                           "use 'anyOf', or require a property with a different 'const' in each",
                           pick.branch, other);
        }
        return {};
    }

    Budget budget_;
    SchemaSet schemas_{budget_};
    TermExpander expander_{budget_};
    RuleNumbers numbers_;
    ShapeBuilder builder_{numbers_, expander_, budget_};
    Grammar grammar_;
    std::map<std::pair<Types, Schemas>, std::vector<ShapeIndex>> term_shapes_;
    std::vector<std::vector<PickedShape>> picked_;  ///< For each rule.
    std::map<const Choice*, std::vector<RuleIndex>> branch_rules_;
};

}  // namespace

Result<Grammar> compile_grammar(const JsonValue& schema) { return GrammarCompiler().compile(schema); }

}  // namespace lanewise::llm::schemas
