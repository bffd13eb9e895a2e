#include "llm/jinja/builtins.hpp"

#include "llm/jinja/local_time.hpp"
#include "llm/jinja/printing.hpp"

#include <algorithm>
#include <chrono>

namespace lanewise::llm::jinja {
namespace {

Value make_range(const Arguments& arguments) {
    const Bound given = arguments.bind({"", "", ""}, 1);
    const __int128 start = given.has(1) ? given[0].integer() : 0;
    const __int128 stop = given[given.has(1) ? 1 : 0].integer();
    const __int128 step = given.integer(2, 1);
    if (step == 0) reject({"a range's step cannot be zero"});
    const __int128 count = std::max<__int128>((stop - start + step - (step > 0 ? 1 : -1)) / step, 0);
    if (count > max_range_length) exceed(max_range_length, "numbers in a range");
    Values numbers;
    numbers.reserve(static_cast<std::size_t>(count));
    for (__int128 index = 0; index < count; ++index)
        numbers.emplace_back(static_cast<std::int64_t>(start + index * step));
    return Value::sequence(std::move(numbers), Kind::range);
}

Value make_dictionary(const Arguments& arguments) {
    if (arguments.positional.size() > 1) reject({"too many arguments"});
    auto dictionary = make_object<Dictionary>();
    for (const Value& source : arguments.positional) {
        if (source.is(Kind::undefined)) source.mismatch("a dict");
        const Value pairs =
            source.is(Kind::dictionary) ? pairs_of(source.as<Dictionary>(), Kind::list) : iterate(source);
        for (const Value& item : pairs.items()) {
            const Value pair = iterate(item);
            if (pair.items().size() != 2) item.mismatch("a pair");
            dictionary->set(pair.items()[0], pair.items()[1]);
        }
    }
    for (const auto& [name, value] : arguments.named.members()) dictionary->set(name, value);
    return {Kind::dictionary, std::move(dictionary)};
}

Value make_cursor(Kind kind, Values choices) {
    if (choices.empty()) reject({"there is nothing to cycle through"});
    auto cursor = make_object<Cursor>();
    cursor->choices = Value::sequence(std::move(choices));
    cursor->depth = cursor->choices.depth() + 1;
    return {kind, std::move(cursor)};
}

/// In local time. One directive at a time, so that a small buffer is enough.
Text format_now(const Text& pattern) {
    using Clock = std::chrono::system_clock;
    const Clock::time_point now = Clock::now();
    const auto microseconds = now.time_since_epoch() / std::chrono::microseconds(1) % 1'000'000;
    const std::string_view bytes = pattern.view();
    Text result;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = bytes.find('%', done)) < bytes.size() - 1 && !bytes.empty();) {
        spend(16);
        result.append(pattern.slice(done, at));
        done = std::min(at + (std::string_view("-_0^").contains(bytes[at + 1]) ? 3 : 2), bytes.size());
        const std::string directive(bytes.substr(at, done - at));
        if (directive == "%f") {
            result.append_untrusted(std::to_string(1'000'000 + microseconds).substr(1));
        } else if (directive != "%z" && directive != "%Z") {  // Python's time has no zone.
            result.append_untrusted(local_time_field(Clock::to_time_t(now), directive));
        }
    }
    result.append(pattern.slice(done));
    return result;
}

}  // namespace

const Value& Bound::operator[](std::size_t index) const {
    static const Value absent = Value::none();
    return has(index) ? *values[index] : absent;
}

std::int64_t Bound::integer(std::size_t index, std::int64_t fallback) const {
    return has(index) ? values[index]->integer() : fallback;
}

Bound Arguments::bind(Phrases parameters, std::size_t required) const {
    if (positional.size() > parameters.size()) reject({"too many arguments"});
    Bound bound;
    for (std::size_t at = 0; at < positional.size(); ++at) bound.values[at] = &positional[at];
    for (const auto& [name, value] : named.members()) {
        const std::size_t at = std::ranges::find(parameters, name.text().view()) - parameters.begin();
        if (at == parameters.size() || bound.has(at))
            reject({"unexpected argument '", name.text().view().substr(0, 100), "'"});
        bound.values[at] = &value;
    }
    for (std::size_t at = 0; at < required; ++at) {
        if (!bound.has(at)) reject({"too few arguments"});
    }
    return bound;
}

void Arguments::add_named(const Value& name, const Value& value) {
    if (!name.is(Kind::string)) name.mismatch("an argument's name");
    if (named.find(name) != nullptr) reject({"the argument '", name.text().view().substr(0, 100), "' is given twice"});
    named.set(name, value);
}

Filter find_in(std::span<const NamedFilter> table, std::string_view name) {
    const auto found = std::ranges::find(table, name, &NamedFilter::name);
    return found != table.end() ? found->filter : nullptr;
}

Filter find_filter(std::string_view name) {
    for (const auto table : {text_filters(), sequence_filters(), number_filters()}) {
        if (const Filter filter = find_in(table, name)) return filter;
    }
    return nullptr;
}

void refuse_unknown(bool is_test, std::string_view name) {
    refuse({is_test ? "the test '" : "the filter '", name.substr(0, 100), "'"});
}

bool is_function(std::string_view name) {
    return name == "range" || name == "dict" || name == "namespace" || name == "cycler" || name == "joiner" ||
           name == "lipsum" || name == "raise_exception" || name == "strftime_now";
}

Value call_function(std::string_view name, const Arguments& arguments) {
    if (name == "range") return make_range(arguments);
    if (name == "dict") return make_dictionary(arguments);
    if (name == "cycler") return make_cursor(Kind::cycler, arguments.positional);
    if (name == "joiner") {
        const Bound given = arguments.bind({"sep"});
        return make_cursor(Kind::joiner, {given.has(0) ? given[0] : Text::borrowed(", ")});
    }
    if (name == "strftime_now") return format_now(arguments.bind({"format"}, 1)[0].text());
    if (name == "raise_exception") reject({to_text(arguments.bind({"message"}, 1)[0]).view()});
    refuse({"the function '", name, "'"});
}

}  // namespace lanewise::llm::jinja
