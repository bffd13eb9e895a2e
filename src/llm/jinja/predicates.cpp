// Jinja's tests, as in `x is defined`.

#include "llm/jinja/builtins.hpp"
#include "llm/jinja/operators.hpp"
#include "llm/jinja/printing.hpp"
#include "llm/jinja/unicode.hpp"

namespace lanewise::llm::jinja {
namespace {

template <bool (*holds)(const Value&)>
Value property(const Value& subject, const Arguments& arguments) {
    arguments.bind({});
    return holds(subject);
}

template <Kind... kinds>
bool is_any(const Value& value) {
    return (value.is(kinds) || ...);
}

template <Operator operation>
Value relation(const Value& subject, const Arguments& arguments) {
    return compare(operation, subject, arguments.bind({"seq"}, 1)[0]);
}

template <bool wanted>
bool is_exactly(const Value& value) {
    return value.is(Kind::boolean) && value.truth() == wanted;
}

template <std::int64_t remainder>
bool has_parity(const Value& value) {
    return equal(calculate(Operator::modulo, value, std::int64_t{2}), remainder);
}

template <LetterCase wanted>
bool has_case(const Value& value) {
    return has_only_case(to_text(value).view(), wanted);
}

template <Filter (*find)(std::string_view)>
bool is_known(const Value& value) {
    return value.is(Kind::string) && find(value.text().view()) != nullptr;
}

bool is_defined(const Value& value) { return !value.is(Kind::undefined); }
bool is_escaped(const Value& value) { return value.is_markup(); }

Value is_divisible(const Value& subject, const Arguments& arguments) {
    return equal(calculate(Operator::modulo, subject, arguments.bind({"num"}, 1)[0]), false);
}

Value is_same(const Value& subject, const Arguments& arguments) {
    const Value& other = arguments.bind({"other"}, 1)[0];
    return is_defined(subject) && subject.kind() == other.kind() && subject.identity() == other.identity() &&
           equal(subject, other);
}

constexpr NamedFilter predicates[] = {
    {"defined", property<is_defined>},
    {"undefined", property<is_any<Kind::undefined>>},
    {"none", property<is_any<Kind::none>>},
    {"boolean", property<is_any<Kind::boolean>>},
    {"true", property<is_exactly<true>>},
    {"false", property<is_exactly<false>>},
    {"integer", property<is_any<Kind::integer>>},
    {"float", property<is_any<Kind::real>>},
    {"number", property<is_any<Kind::boolean, Kind::integer, Kind::real>>},
    {"string", property<is_any<Kind::string>>},
    {"mapping", property<is_any<Kind::dictionary>>},
    {"iterable", property<is_iterable>},
    {"sequence",
     property<is_any<Kind::undefined, Kind::string, Kind::list, Kind::tuple, Kind::range, Kind::dictionary>>},
    {"callable",
     property<is_any<Kind::undefined, Kind::loop, Kind::macro, Kind::function, Kind::method, Kind::joiner>>},
    {"escaped", property<is_escaped>},
    {"even", property<has_parity<0>>},
    {"odd", property<has_parity<1>>},
    {"lower", property<has_case<LetterCase::lower>>},
    {"upper", property<has_case<LetterCase::upper>>},
    {"filter", property<is_known<find_filter>>},
    {"test", property<is_known<find_test>>},
    {"divisibleby", is_divisible},
    {"sameas", is_same},
    {"in", relation<Operator::in>},
    {"==", relation<Operator::equal>},
    {"eq", relation<Operator::equal>},
    {"equalto", relation<Operator::equal>},
    {"!=", relation<Operator::not_equal>},
    {"ne", relation<Operator::not_equal>},
    {"<", relation<Operator::less>},
    {"lt", relation<Operator::less>},
    {"lessthan", relation<Operator::less>},
    {"<=", relation<Operator::less_equal>},
    {"le", relation<Operator::less_equal>},
    {">", relation<Operator::greater>},
    {"gt", relation<Operator::greater>},
    {"greaterthan", relation<Operator::greater>},
    {">=", relation<Operator::greater_equal>},
    {"ge", relation<Operator::greater_equal>},
};

}  // namespace

Filter find_test(std::string_view name) { return find_in(predicates, name); }

}  // namespace lanewise::llm::jinja
