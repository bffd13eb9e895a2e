#pragma once
// Python's values. Only a namespace can be made to hold itself, and the renderer owns those, so there is no cycle of
// ownership. No value is nested deeper than max_value_depth, not counting through namespaces.

#include "llm/jinja/budget.hpp"
#include "llm/jinja/text.hpp"

#include <map>
#include <span>
#include <vector>

namespace lanewise::llm::jinja {

enum class Kind : std::uint8_t {
    undefined,
    none,
    boolean,
    integer,
    real,
    string,
    // Each of these holds a Sequence.
    list,
    tuple,
    range,
    view,  ///< A dict's keys, values or items.
    generator,
    // These hold a Dictionary.
    dictionary,
    name_space,
    // These hold other Objects.
    loop,
    macro,
    function,
    method,
    cycler,
    joiner,
};

struct Object {
    std::size_t depth = 1;
};

class Value;
using Values = std::vector<Value, Metered<Value>>;

class Value {
public:
    Value() = default;
    Value(bool value) : kind_(Kind::boolean), integer_(value) {}
    Value(std::int64_t value) : kind_(Kind::integer), integer_(value) {}
    Value(std::size_t value) : Value(static_cast<std::int64_t>(value)) {}
    Value(double value) : kind_(Kind::real), real_(value) {}
    Value(const char*) = delete;
    /// Markup is what `safe` and `escape` give: a string that escapes the strings added to it.
    Value(Text text, bool markup = false) : kind_(Kind::string), markup_(markup), text_(std::move(text)) {}
    Value(Kind kind, std::shared_ptr<Object> object, Text name = {});
    static Value none() { return {Kind::none, nullptr}; }
    /// `name` is what errors call it.
    static Value undefined(Text name) { return {Kind::undefined, nullptr, std::move(name)}; }
    static Value sequence(Values items, Kind kind = Kind::list, Text name = {});

    [[nodiscard]] Kind kind() const { return kind_; }
    [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }
    [[nodiscard]] bool is_integral() const { return is(Kind::boolean) || is(Kind::integer); }
    [[nodiscard]] bool is_number() const { return is_integral() || is(Kind::real); }
    [[nodiscard]] bool is_indexable() const { return kind_ >= Kind::list && kind_ <= Kind::range; }
    [[nodiscard]] bool is_markup() const { return markup_; }
    [[nodiscard]] bool truth() const;
    [[nodiscard]] std::size_t depth() const { return object_ ? object_->depth : 0; }
    [[nodiscard]] std::string_view type_name() const;
    /// Of what is undefined, a view, a macro, a function or a method.
    [[nodiscard]] std::string_view name() const { return text_.view(); }

    /// These reject a value of another type.
    [[nodiscard]] std::int64_t integer() const;
    [[nodiscard]] double real() const;
    [[nodiscard]] const Text& text() const;
    [[noreturn]] void mismatch(std::string_view expected) const;

    /// Needs: a kind that holds a T.
    template <class T>
    [[nodiscard]] T& as() const {
        return static_cast<T&>(*object_);
    }
    [[nodiscard]] const Object* identity() const { return object_.get(); }
    /// Needs: a kind that holds a Sequence.
    [[nodiscard]] std::span<const Value> items() const;
    /// Items begin to end, without a copy. Needs: a list or a tuple.
    [[nodiscard]] Value part(std::size_t begin, std::size_t end) const;

private:
    Kind kind_ = Kind::undefined;
    bool markup_ = false;
    union {
        std::int64_t integer_ = 0;
        double real_;
    };
    Text text_;
    std::shared_ptr<Object> object_;
};

template <class T>
std::shared_ptr<T> make_object() {
    return std::allocate_shared<T>(Metered<T>());
}

struct Sequence : Object {
    Values storage;
    Value whole;                   ///< Keeps the items of a part. It is no part itself.
    std::span<const Value> items;  ///< Of a generator, those not yet taken.
    /// A generator is filled when it is made. This is the error that Python would raise after its last item.
    Text deferred_error;
};

struct Member {
    Value key;
    Value value;
};

/// In the order of insertion.
class Dictionary : public Object {
public:
    [[nodiscard]] const Value* find(const Value& key) const;
    void set(const Value& key, Value value);
    [[nodiscard]] std::span<const Member> members() const { return members_; }

private:
    /// The number of members where there is none.
    [[nodiscard]] std::size_t position(const Value& key) const;

    std::vector<Member, Metered<Member>> members_;
    /// From hashes to positions. Empty while there are few members.
    std::multimap<std::size_t, std::size_t, std::less<>, Metered<std::pair<const std::size_t, std::size_t>>> index_;
};

[[nodiscard]] bool is_hashable(const Value& value);
[[nodiscard]] bool is_iterable(const Value& value);
/// What a loop over `value` gives, as a value that has items(). It uses a generator up.
[[nodiscard]] Value iterate(const Value& value);
[[nodiscard]] Value pairs_of(const Dictionary& dictionary, Kind kind);
[[nodiscard]] Values copy_of(std::span<const Value> items);

}  // namespace lanewise::llm::jinja
