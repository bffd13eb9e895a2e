#include "llm/jinja/value.hpp"

#include "llm/jinja/operators.hpp"
#include "llm/jinja/unicode.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace lanewise::llm::jinja {
namespace {

constexpr std::size_t most_members_unindexed = 16;

std::size_t hash_of(const Value& key) {
    if (key.is_number()) return std::bit_cast<std::uint64_t>(key.real() + 0.0);
    if (key.is(Kind::string)) {
        spend_on_bytes(key.text().size());
        return std::hash<std::string_view>()(key.text().view());
    }
    std::size_t hash = 0;
    if (key.is(Kind::tuple)) {
        spend(key.items().size());
        for (const Value& item : key.items()) hash = hash * 1'000'003 + hash_of(item);
    }
    return hash;
}

}  // namespace

Value::Value(Kind kind, std::shared_ptr<Object> object, Text name)
    : kind_(kind), text_(std::move(name)), object_(std::move(object)) {
    if (depth() > max_value_depth) exceed(max_value_depth, "levels of nesting in a value");
}

Value Value::sequence(Values items, Kind kind, Text name) {
    auto sequence = make_object<Sequence>();
    spend(items.size());
    for (const Value& item : items) sequence->depth = std::max(sequence->depth, item.depth() + 1);
    sequence->storage = std::move(items);
    sequence->items = sequence->storage;
    return {kind, std::move(sequence), std::move(name)};
}

std::span<const Value> Value::items() const { return as<Sequence>().items; }

Value Value::part(std::size_t begin, std::size_t end) const {
    auto sequence = make_object<Sequence>();
    const Value& whole = as<Sequence>().whole;
    sequence->depth = depth();
    sequence->whole = whole.is(Kind::undefined) ? *this : whole;
    sequence->items = items().subspan(begin, end - begin);
    return {is(Kind::tuple) ? Kind::tuple : Kind::list, std::move(sequence)};
}

bool Value::truth() const {
    switch (kind_) {
        case Kind::undefined:
        case Kind::none: return false;
        case Kind::boolean:
        case Kind::integer: return integer_ != 0;
        case Kind::real: return real_ != 0;
        case Kind::string: return !text_.empty();
        case Kind::list:
        case Kind::tuple:
        case Kind::range:
        case Kind::view: return !items().empty();
        case Kind::dictionary: return !as<Dictionary>().members().empty();
        default: return true;
    }
}

std::string_view Value::type_name() const {
    static constexpr std::array names{"an undefined value", "none",     "a boolean",   "an integer", "a float",
                                      "a string",           "a list",   "a tuple",     "a range",    "a view",
                                      "a generator",        "a dict",   "a namespace", "a loop",     "a macro",
                                      "a function",         "a method", "a cycler",    "a joiner"};
    return names[static_cast<std::size_t>(kind_)];
}

void Value::mismatch(std::string_view expected) const {
    if (is(Kind::undefined) && !name().empty()) reject({"'", name().substr(0, 100), "' is undefined"});
    reject({"expected ", expected, ", not ", type_name()});
}

std::int64_t Value::integer() const {
    if (!is_integral()) mismatch("an integer");
    return integer_;
}

double Value::real() const {
    if (!is_number()) mismatch("a number");
    return is(Kind::real) ? real_ : static_cast<double>(integer_);
}

const Text& Value::text() const {
    if (!is(Kind::string)) mismatch("a string");
    return text_;
}

std::size_t Dictionary::position(const Value& key) const {
    if (!is_hashable(key)) key.mismatch("a key");
    if (index_.empty()) {
        std::size_t at = 0;
        while (at < members_.size() && !equal(members_[at].key, key)) ++at;
        return at;
    }
    const std::size_t hash = hash_of(key);
    for (auto entry = index_.lower_bound(hash); entry != index_.end() && entry->first == hash; ++entry) {
        if (equal(members_[entry->second].key, key)) return entry->second;
    }
    return members_.size();
}

const Value* Dictionary::find(const Value& key) const {
    const std::size_t at = position(key);
    return at < members_.size() ? &members_[at].value : nullptr;
}

void Dictionary::set(const Value& key, Value value) {
    depth = std::max({depth, key.depth() + 1, value.depth() + 1});
    if (const std::size_t at = position(key); at < members_.size()) {
        members_[at].value = std::move(value);
        return;
    }
    members_.push_back({key, std::move(value)});
    if (members_.size() <= most_members_unindexed) return;
    for (std::size_t at = index_.size(); at < members_.size(); ++at) index_.emplace(hash_of(members_[at].key), at);
}

bool is_hashable(const Value& value) {
    if (!value.is(Kind::tuple)) return !value.is(Kind::list) && !value.is(Kind::dictionary) && !value.is(Kind::view);
    spend(value.items().size());
    return std::ranges::all_of(value.items(), is_hashable);
}

bool is_iterable(const Value& value) {
    return value.is(Kind::undefined) || (value.kind() >= Kind::string && value.kind() <= Kind::dictionary) ||
           value.is(Kind::loop);
}

Value iterate(const Value& value) {
    if (value.is_indexable() || value.is(Kind::view)) return value;
    if (value.is(Kind::loop)) refuse({"iterating over 'loop'"});
    if (!is_iterable(value)) value.mismatch("something to iterate over");
    Values items;
    if (value.is(Kind::generator)) {
        auto& generator = value.as<Sequence>();
        if (!generator.deferred_error.empty()) reject({generator.deferred_error.view()});
        Value rest = value.part(0, generator.items.size());
        generator.items = {};
        return rest;
    }
    if (value.is(Kind::dictionary)) {
        for (const Member& member : value.as<Dictionary>().members()) items.push_back(member.key);
    } else if (value.is(Kind::string)) {
        const Text& text = value.text();
        items.reserve(count_characters(text.view()));
        for (std::size_t at = 0; at < text.size(); at += items.back().text().size()) {
            items.emplace_back(text.slice(at, code_point_at(text.view(), at).end));
        }
    }
    return Value::sequence(std::move(items));
}

Value pairs_of(const Dictionary& dictionary, Kind kind) {
    Values pairs;
    for (const auto& [key, value] : dictionary.members()) pairs.push_back(Value::sequence({key, value}, Kind::tuple));
    return Value::sequence(std::move(pairs), kind);
}

Values copy_of(std::span<const Value> items) { return {items.begin(), items.end()}; }

}  // namespace lanewise::llm::jinja
