#include "llm/jinja/operators.hpp"
#include "llm/jinja/strings.hpp"

#include <algorithm>

namespace lanewise::llm::jinja {
namespace {

std::partial_ordering order_numbers(const Value& left, const Value& right) {
    if (left.is_integral() && right.is_integral()) return left.integer() <=> right.integer();
    const std::partial_ordering rounded = left.real() <=> right.real();
    if (std::is_neq(rounded)) return rounded;
    // Python compares an integer with a float exactly, also beyond 2^53.
    const auto exact = [](const Value& number) {
        return number.is_integral() ? static_cast<__int128>(number.integer()) : static_cast<__int128>(number.real());
    };
    return left.is_integral() || right.is_integral() ? exact(left) <=> exact(right) : rounded;
}

bool equal_dictionaries(const Dictionary& left, const Dictionary& right) {
    return left.members().size() == right.members().size() &&
           std::ranges::all_of(left.members(), [&](const Member& member) {
               const Value* other = right.find(member.key);
               return other != nullptr && equal(member.value, *other);
           });
}

bool contains(const Value& container, const Value& wanted) {
    if (container.is(Kind::string)) {
        return find_bytes(container.text().view(), wanted.text().view()) != std::string_view::npos;
    }
    if (container.is(Kind::dictionary)) return container.as<Dictionary>().find(wanted) != nullptr;
    const auto matches = [&](const Value& item) { return equal(item, wanted); };
    if (container.is(Kind::generator)) {
        for (auto& rest = container.as<Sequence>().items; !rest.empty();) {
            const Value& item = rest.front();
            rest = rest.subspan(1);
            if (matches(item)) return true;
        }
    }
    const Value all = iterate(container);
    return std::ranges::any_of(all.items(), matches);
}

}  // namespace

bool equal(const Value& left, const Value& right) {
    spend();
    if (left.is_number() && right.is_number()) return std::is_eq(order_numbers(left, right));
    if (left.kind() != right.kind()) return false;
    if (left.is(Kind::string)) {
        if (left.text().size() != right.text().size()) return false;
        spend(left.text().size() / 64);
        return left.text().view() == right.text().view();
    }
    if (left.is(Kind::function)) return left.name() == right.name();
    if (left.identity() == right.identity()) return true;
    if (left.is(Kind::view)) refuse({"comparing the views of dicts"});
    if (left.is_indexable()) return std::ranges::equal(left.items(), right.items(), equal);
    return left.is(Kind::dictionary) && equal_dictionaries(left.as<Dictionary>(), right.as<Dictionary>());
}

std::partial_ordering order(const Value& left, const Value& right) {
    spend();
    if (left.is_number()) return order_numbers(left, right);
    if (left.is(Kind::string)) {
        spend_on_bytes(std::min(left.text().size(), right.text().size()));
        return left.text().view() <=> right.text().view();
    }
    if (!left.is(Kind::list) && !left.is(Kind::tuple)) left.mismatch("something that has an order");
    if (left.kind() != right.kind()) right.mismatch(left.type_name());
    const auto [first, second] = std::ranges::mismatch(left.items(), right.items(), equal);
    if (first != left.items().end() && second != right.items().end()) return order(*first, *second);
    return left.items().size() <=> right.items().size();
}

bool compare(Operator operation, const Value& left, const Value& right) {
    switch (operation) {
        case Operator::equal: return equal(left, right);
        case Operator::not_equal: return !equal(left, right);
        case Operator::less: return std::is_lt(order(left, right));
        case Operator::less_equal: return std::is_lteq(order(left, right));
        case Operator::greater: return std::is_gt(order(left, right));
        case Operator::greater_equal: return std::is_gteq(order(left, right));
        default: return contains(right, left) == (operation == Operator::in);
    }
}

}  // namespace lanewise::llm::jinja
