#pragma once
// The filters, tests, methods and functions that a template can call.

#include "llm/jinja/value.hpp"

#include <array>

namespace lanewise::llm::jinja {

/// Arguments in the order of the parameters.
struct Bound {
    /// None where it was not given.
    const Value& operator[](std::size_t index) const;
    [[nodiscard]] bool has(std::size_t index) const { return values[index] != nullptr; }
    [[nodiscard]] std::int64_t integer(std::size_t index, std::int64_t fallback) const;

    std::array<const Value*, 4> values{};
};

struct Arguments {
    /// Rejects too many, too few and unknown arguments. The first `required` parameters have no default.
    Bound bind(Phrases parameters, std::size_t required = 0) const;  // NOLINT(modernize-use-nodiscard)
    void add_named(const Value& name, const Value& value);

    Values positional;
    Dictionary named;
};

/// Or a test, which gives a boolean.
using Filter = Value (*)(const Value& subject, const Arguments& arguments);

struct NamedFilter {
    std::string_view name;
    Filter filter;
};

/// These give null for an unknown name.
Filter find_in(std::span<const NamedFilter> table, std::string_view name);
Filter find_filter(std::string_view name);
Filter find_test(std::string_view name);
[[noreturn]] void refuse_unknown(bool is_test, std::string_view name);

std::span<const NamedFilter> number_filters();
std::span<const NamedFilter> sequence_filters();
std::span<const NamedFilter> text_filters();

struct Method : Object {
    Value receiver;
};

bool is_among(std::string_view name, Phrases names);
bool has_string_method(std::string_view name);
Value call_string_method(const Value& self, std::string_view name, const Arguments& arguments);

bool has_method(const Value& receiver, std::string_view name);
/// Whether it names a method that the sandbox hides, such as a dict's `update`, and so hides an item too.
bool would_modify(const Value& receiver, std::string_view name);
/// Needs: has_method.
Value call_method(const Value& receiver, std::string_view name, const Arguments& arguments);

/// A cycler's or a joiner's state.
struct Cursor : Object {
    [[nodiscard]] const Value& current() const { return choices.items()[position % choices.items().size()]; }

    Value choices;
    std::size_t position = 0;
};

bool is_function(std::string_view name);
/// Needs: is_function, and not "namespace", whose result the renderer owns.
Value call_function(std::string_view name, const Arguments& arguments);

/// A list of the items of `sequence`, in the stable order of `keys`.
Value sorted_by(const Value& sequence, std::span<const Value> keys, bool descending);
/// As by Python's int and float.
std::optional<std::int64_t> parse_integer(std::string_view text, std::int64_t base);
std::optional<double> parse_real(std::string_view text);

}  // namespace lanewise::llm::jinja
