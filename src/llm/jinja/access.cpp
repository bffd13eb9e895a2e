#include "llm/jinja/builtins.hpp"
#include "llm/jinja/operators.hpp"
#include "llm/jinja/renderer.hpp"
#include "llm/jinja/unicode.hpp"

#include <algorithm>

namespace lanewise::llm::jinja {
namespace {

Value missing(const Value& key) { return Value::undefined(key.is(Kind::string) ? key.text() : Text()); }

std::optional<Value> own_attribute(const Value& value, const Value& name) {
    const std::string_view word = name.text().view();
    if (value.is(Kind::name_space)) {
        const Value* found = word.starts_with('_') ? nullptr : value.as<Dictionary>().find(name);
        return found != nullptr ? *found : missing(name);
    }
    if (would_modify(value, word)) return missing(name);
    if (has_method(value, word)) {
        auto method = make_object<Method>();
        method->receiver = value;
        method->depth = value.depth() + 1;
        return Value(Kind::method, std::move(method), name.text());
    }
    if (value.is(Kind::loop)) return value.as<Loop>().attribute(name.text());
    if (value.is(Kind::cycler) && word == "current") return value.as<Cursor>().current();
    if (value.is(Kind::macro) && word == "name") return Text::borrowed(value.name());
    return std::nullopt;
}

std::optional<Value> own_item(const Value& value, const Value& key) {
    if (value.is(Kind::dictionary)) {
        const Value* found = is_hashable(key) ? value.as<Dictionary>().find(key) : nullptr;
        return found != nullptr ? std::optional(*found) : std::nullopt;
    }
    if (!key.is_integral() || !(value.is_indexable() || value.is(Kind::string))) return std::nullopt;
    std::int64_t index = key.integer();
    if (index < 0) index += static_cast<std::int64_t>(length_of(value));
    if (index < 0) return std::nullopt;
    const auto position = static_cast<std::size_t>(index);
    if (value.is_indexable()) {
        return position < value.items().size() ? std::optional(value.items()[position]) : std::nullopt;
    }
    const Text& text = value.text();
    const std::size_t begin = skip_characters(text.view(), position);
    if (begin == text.size()) return std::nullopt;
    return Value(text.slice(begin, code_point_at(text.view(), begin).end), value.is_markup());
}

}  // namespace

Value attribute_of(const Value& value, const Value& name) {
    if (value.is(Kind::undefined)) value.mismatch("something with attributes");
    if (auto found = own_attribute(value, name)) return *std::move(found);
    if (auto found = own_item(value, name)) return *std::move(found);
    return missing(name);
}

Value item_of(const Value& value, const Value& key) {
    if (value.is(Kind::undefined)) value.mismatch("something with items");
    if (auto found = own_item(value, key)) return *std::move(found);
    if (auto found = key.is(Kind::string) ? own_attribute(value, key) : std::nullopt) return *std::move(found);
    return missing(key);
}

Value slice_of(const Value& value, const Value& start, const Value& stop, const Value& step) {
    if (!value.is_indexable() && !value.is(Kind::string)) value.mismatch("something to slice");
    const auto length = static_cast<std::int64_t>(length_of(value));
    const std::int64_t stride = step.is(Kind::none) ? 1 : std::clamp(step.integer(), -length - 1, length + 1);
    if (stride == 0) reject({"a slice's step cannot be zero"});
    const std::int64_t lowest = stride > 0 ? 0 : -1;
    const auto bound = [&](const Value& index, bool is_high) {
        if (index.is(Kind::none)) return is_high ? lowest + length : lowest;
        return std::clamp(index.integer() + (index.integer() < 0 ? length : 0), lowest, lowest + length);
    };
    const std::int64_t first = bound(start, stride < 0);
    const std::int64_t last = bound(stop, stride > 0);
    if (stride == 1 && value.is(Kind::string)) {
        const Text rest = value.text().slice(skip_characters(value.text().view(), first));
        return {rest.slice(0, skip_characters(rest.view(), std::max(first, last) - first)), value.is_markup()};
    }
    if (stride == 1 && !value.is(Kind::range)) return value.part(first, std::max(first, last));
    const Value all = iterate(value);
    Values items;
    for (std::int64_t at = first; stride > 0 ? at < last : at > last; at += stride) items.push_back(all.items()[at]);
    if (!value.is(Kind::string)) return Value::sequence(std::move(items), value.kind());
    Text joined;
    for (const Value& character : items) joined.append(character.text());
    return {joined, value.is_markup()};
}

std::size_t length_of(const Value& value) {
    if (value.is_indexable() || value.is(Kind::view)) return value.items().size();
    if (value.is(Kind::dictionary)) return value.as<Dictionary>().members().size();
    if (value.is(Kind::string)) return count_characters(value.text().view());
    if (value.is(Kind::loop)) return value.as<Loop>().length();
    if (!value.is(Kind::undefined)) value.mismatch("something with a length");
    return 0;
}

}  // namespace lanewise::llm::jinja
