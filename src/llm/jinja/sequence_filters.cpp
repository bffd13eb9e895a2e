#include "llm/jinja/builtins.hpp"
#include "llm/jinja/operators.hpp"
#include "llm/jinja/printing.hpp"
#include "llm/jinja/strings.hpp"
#include "llm/jinja/unicode.hpp"

#include <algorithm>
#include <set>

namespace lanewise::llm::jinja {
namespace {

/// An error in `fill` is kept until the generator is read that far, as in Python.
template <class Fill>
Value generate(const Fill& fill) {
    const Nesting nesting(max_evaluation_depth);
    Values items;
    Text error;
    try {
        fill(items);
    } catch (const Fault& fault) {
        if (fault.kind != ErrorKind::invalid_argument) throw;
        spend(1000);
        error = Text::untrusted(fault.cause);
    }
    Value generator = Value::sequence(std::move(items), Kind::generator);
    generator.as<Sequence>().deferred_error = error;
    return generator;
}

/// Follows a path such as "function.name" or "rows.0". None is the item itself.
Value follow(Value item, const Value& path, const Value& fallback = Value::none()) {
    if (path.is(Kind::none)) return item;
    for (Value& key : path.is(Kind::string) ? split(path.text(), Text::borrowed("."), -1, Side::left) : Values{path}) {
        if (key.is(Kind::string) && key.truth() &&
            key.text().view().find_first_not_of("0123456789") == std::string_view::npos) {
            key = *parse_integer(key.text().view(), 10);
        }
        item = item_of(item, key);
        if (item.is(Kind::undefined) && !fallback.is(Kind::none)) item = fallback;
    }
    return item;
}

Value sort_key(const Value& item, const Value& path, const Value& case_sensitive) {
    const Value key = follow(item, path);
    return key.is(Kind::string) && !case_sensitive.truth() ? Value(change_case(key.text(), LetterCase::lower)) : key;
}

Arguments without_first(const Arguments& arguments, std::size_t count) {
    return {copy_of(std::span(arguments.positional).subspan(count)), arguments.named};
}

Filter filter_named(const Value& name, bool is_test) {
    const Filter filter = is_test ? find_test(name.text().view()) : find_filter(name.text().view());
    if (filter == nullptr) refuse_unknown(is_test, name.text().view());
    return filter;
}

Value filter_length(const Value& subject, const Arguments& arguments) {
    arguments.bind({});
    return length_of(subject);
}

Value filter_list(const Value& subject, const Arguments& arguments) {
    arguments.bind({});
    const Value all = iterate(subject);
    return all.is(Kind::list) ? all : Value::sequence(copy_of(all.items()));
}

Value filter_first(const Value& subject, const Arguments& arguments) {
    arguments.bind({});
    if (subject.is(Kind::generator) && !subject.items().empty()) {
        return std::exchange(subject.as<Sequence>().items, subject.items().subspan(1)).front();
    }
    const Value all = subject.is(Kind::string) ? Value(subject.text()) : iterate(subject);
    return all.is(Kind::view) && all.truth() ? all.items().front() : item_of(all, std::int64_t{0});
}

Value filter_last(const Value& subject, const Arguments& arguments) {
    if (subject.is(Kind::generator)) subject.mismatch("a sequence");
    return item_of(subject.is(Kind::string) ? subject : filter_list(subject, arguments), std::int64_t{-1});
}

Value filter_reverse(const Value& subject, const Arguments& arguments) {
    const Value all = subject.is(Kind::string) ? subject : filter_list(subject, arguments);
    Value reversed = slice_of(all, Value::none(), Value::none(), std::int64_t{-1});
    if (subject.is(Kind::string) || subject.is(Kind::generator)) return reversed;
    return Value::sequence(copy_of(reversed.items()), Kind::generator);
}

Value filter_items(const Value& subject, const Arguments& arguments) {
    arguments.bind({});
    if (subject.is(Kind::dictionary)) return pairs_of(subject.as<Dictionary>(), Kind::generator);
    return generate([&](Values&) {
        if (!subject.is(Kind::undefined)) subject.mismatch("a dict");
    });
}

Value filter_join(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"d", "attribute"});
    const Text separator = given.has(0) ? to_text(given[0]) : Text();
    const Value all = iterate(subject);
    spend(all.items().size());
    Text result;
    for (const Value& item : all.items()) {
        if (&item != all.items().data()) result.append(separator);
        result.append(to_text(follow(item, given[1])));
    }
    return result;
}

Value filter_map(const Value& subject, const Arguments& arguments) {
    return generate([&](Values& results) {
        if (!subject.truth()) return;
        const bool by_path = arguments.positional.empty();
        const Bound given = by_path ? arguments.bind({"attribute", "default"}, 1) : Bound();
        const Arguments rest = without_first(arguments, by_path ? 0 : 1);
        const Value all = iterate(subject);
        for (const Value& item : all.items()) {
            spend(4);
            results.push_back(by_path ? follow(item, given[0], given[1])
                                      : filter_named(arguments.positional[0], false)(item, rest));
        }
    });
}

Value select_items(const Value& subject, const Arguments& arguments, bool wanted, bool by_path) {
    return generate([&](Values& results) {
        if (!subject.truth()) return;
        const std::size_t test = by_path ? 1 : 0;
        if (arguments.positional.size() < test) reject({"too few arguments"});
        const bool has_test = arguments.positional.size() > test;
        const Arguments rest = without_first(arguments, has_test ? test + 1 : test);
        const Value all = iterate(subject);
        for (const Value& item : all.items()) {
            spend(4);
            const Value tested = by_path ? follow(item, arguments.positional[0]) : item;
            const Value verdict = has_test ? filter_named(arguments.positional[test], true)(tested, rest) : tested;
            if (verdict.truth() == wanted) results.push_back(item);
        }
    });
}

template <bool wanted, bool by_path>
Value filter_select(const Value& subject, const Arguments& arguments) {
    return select_items(subject, arguments, wanted, by_path);
}

Value filter_unique(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"case_sensitive", "attribute"});
    return generate([&](Values& results) {
        Dictionary seen;
        const Value all = iterate(subject);
        for (const Value& item : all.items()) {
            seen.set(sort_key(item, given[1], given[0]), {});
            if (seen.members().size() > results.size()) results.push_back(item);
        }
    });
}

Value filter_batch(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"linecount", "fill_with"}, 1);
    return generate([&](Values& rows) {
        if (given[0].integer() < 1) refuse({"a batch of no items"});
        const auto size = static_cast<std::size_t>(given[0].integer());
        const Value all = iterate(subject);
        for (auto rest = all.items(); !rest.empty(); rest = rest.subspan(std::min(size, rest.size()))) {
            Values row = copy_of(rest.first(std::min(size, rest.size())));
            while (!given[1].is(Kind::none) && row.size() < size) row.push_back(given[1]);
            rows.push_back(Value::sequence(std::move(row)));
        }
    });
}

Value filter_sort(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"reverse", "case_sensitive", "attribute"});
    const Values paths =
        given[2].is(Kind::string) ? split(given[2].text(), Text::borrowed(","), -1, Side::left) : Values{given[2]};
    const Value all = iterate(subject);
    Values keys;
    for (const Value& item : all.items()) {
        Values key;
        for (const Value& path : paths) key.push_back(sort_key(item, path, given[1]));
        keys.push_back(Value::sequence(std::move(key)));
    }
    return sorted_by(all, keys, given[0].truth());
}

Value filter_dictsort(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"case_sensitive", "by", "reverse"});
    const std::string_view by = given.has(1) ? given[1].text().view() : "key";
    if (by != "key" && by != "value") reject({"a dict is sorted by 'key' or by 'value'"});
    if (!subject.is(Kind::dictionary)) subject.mismatch("a dict");
    const Value pairs = pairs_of(subject.as<Dictionary>(), Kind::list);
    Values keys;
    for (const Value& pair : pairs.items()) keys.push_back(sort_key(pair, by == "value", given[0]));
    return sorted_by(pairs, keys, given[2].truth());
}

template <Operator is_better>
Value filter_extreme(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"case_sensitive", "attribute"});
    const Value all = iterate(subject);
    Member best;
    for (const Value& item : all.items()) {
        const Value key = sort_key(item, given[1], given[0]);
        if (&item == all.items().data() || compare(is_better, key, best.key)) best = {key, item};
    }
    return best.value;
}

Value filter_sum(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"attribute", "start"});
    if (given[1].is(Kind::string)) given[1].mismatch("a number");
    Value sum = given.has(1) ? given[1] : Value(std::int64_t{0});
    const Value all = iterate(subject);
    spend(all.items().size());
    for (const Value& item : all.items()) sum = calculate(Operator::add, sum, follow(item, given[0]));
    return sum;
}

Value filter_attr(const Value& subject, const Arguments& arguments) {
    const Value& name = arguments.bind({"name"}, 1)[0];
    return subject.is(Kind::dictionary) && !has_method(subject, name.text().view()) ? Value::undefined(name.text())
                                                                                    : attribute_of(subject, name);
}

constexpr NamedFilter sequence_table[] = {
    {"attr", filter_attr},
    {"batch", filter_batch},
    {"count", filter_length},
    {"dictsort", filter_dictsort},
    {"first", filter_first},
    {"items", filter_items},
    {"join", filter_join},
    {"last", filter_last},
    {"length", filter_length},
    {"list", filter_list},
    {"map", filter_map},
    {"max", filter_extreme<Operator::greater>},
    {"min", filter_extreme<Operator::less>},
    {"reject", filter_select<false, false>},
    {"rejectattr", filter_select<false, true>},
    {"reverse", filter_reverse},
    {"select", filter_select<true, false>},
    {"selectattr", filter_select<true, true>},
    {"sort", filter_sort},
    {"sum", filter_sum},
    {"unique", filter_unique},
};

}  // namespace

Value sorted_by(const Value& sequence, std::span<const Value> keys, bool descending) {
    const auto precedes = [&](std::size_t left, std::size_t right) {
        return std::is_lt(order(keys[descending ? right : left], keys[descending ? left : right]));
    };
    // A tree stays sound where the order is not consistent, as with NaN.
    std::multiset<std::size_t, decltype(precedes), Metered<std::size_t>> positions(precedes);
    for (std::size_t at = 0; at < keys.size(); ++at) positions.insert(at);
    Values items;
    for (const std::size_t at : positions) items.push_back(sequence.items()[at]);
    return Value::sequence(std::move(items));
}

std::span<const NamedFilter> sequence_filters() { return sequence_table; }

}  // namespace lanewise::llm::jinja
