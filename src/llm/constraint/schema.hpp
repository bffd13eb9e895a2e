#pragma once
// A schema's keywords, checked and with every $ref resolved. It borrows from the JSON that it was read from.

#include "formats/json_value.hpp"
#include "llm/constraint/automaton.hpp"
#include "llm/constraint/number_shape.hpp"

#include <deque>
#include <map>
#include <memory>

namespace lanewise::llm::schemas {

using formats::JsonValue;

/// A set of the bits below. The type "number" is integers and fractions.
using Types = std::uint8_t;
constexpr Types nulls = 1, booleans = 2, integers = 4, fractions = 8, strings = 16, arrays = 32, objects = 64;
constexpr Types numbers = integers | fractions, all_types = 127;

Types type_of(const JsonValue& value);
/// Needs: a number.
Real real_of(const JsonValue& number);

/// Values that are neither arrays nor objects, by how a document spells them. Equal values share a spelling.
using Scalars = std::map<std::string, const JsonValue*>;

struct Schema;
using Schemas = std::vector<const Schema*>;

struct Choice {
    const Schema* owner;
    Schemas branches;
    bool exclusive = false;  ///< oneOf.
};

struct Schema {
    const Schema* parent = nullptr;
    std::string step;  ///< The end of its path.

    Types types = all_types;
    bool nullable = false;
    Schemas all_of;               ///< With enum, const and the target of $ref.
    std::vector<Choice> choices;  ///< anyOf and oneOf.

    /// Whether a member below is set.
    bool has_details = false;
    std::optional<Scalars> scalars;
    Interval interval;
    std::uint32_t least_length = 0;
    std::uint32_t most_length = unbounded;
    std::vector<std::shared_ptr<const Automaton>> patterns;
    std::uint32_t least_items = 0;
    std::uint32_t most_items = unbounded;
    Schemas prefix_items;
    const Schema* items = nullptr;
    bool lists_properties = false;
    std::vector<std::string_view> property_order;
    std::map<std::string_view, const Schema*> properties;
    std::vector<std::string_view> required;
    const Schema* additional_properties = nullptr;
    const Schema* property_names = nullptr;

    /// Such as #/properties/name.
    [[nodiscard]] std::string path() const;
    /// An error that begins with the path.
    [[nodiscard]] std::unexpected<Error> fault(ErrorKind kind, std::string_view message) const;

    template <class T>
    [[nodiscard]] Result<T> placed(Result<T> result) const {
        if (!result) return fault(result.error().kind(), result.error().message());
        return result;
    }
};

/// A schema's JSON, and the enclosing schema from which its references start.
struct Source {
    const JsonValue* json;
    const JsonValue* resource;
};

/// Owns the schemas of one document. Only those that the root can reach are read.
class SchemaSet {
public:
    explicit SchemaSet(Budget& budget) : budget_(budget) {}

    Result<const Schema*> read(const JsonValue& root);

    /// These two return a schema that is read later, so that references can form cycles.
    const Schema* subschema(Source source, const Schema* parent, std::string step);
    Result<const Schema*> referred(std::string_view reference, const JsonValue& resource);

    /// A schema that admits just these values.
    const Schema* one_of_values(std::span<const JsonValue> values, const Schema& parent);
    Result<std::shared_ptr<const Automaton>> automaton(const std::string& pattern);

private:
    Schema& add(const Schema* parent, std::string step);

    Budget& budget_;
    std::deque<Schema> schemas_;
    std::map<const JsonValue*, const Schema*> known_;
    std::vector<std::pair<Source, Schema*>> unread_;
    std::map<std::string, std::shared_ptr<const Automaton>> automata_;
};

/// Fills in one schema, or refuses a keyword by name.
Result<void> read_keywords(Source source, Schema& schema, SchemaSet& set);

}  // namespace lanewise::llm::schemas
