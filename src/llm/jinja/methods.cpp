#include "llm/jinja/builtins.hpp"
#include "llm/jinja/renderer.hpp"

#include <algorithm>

namespace lanewise::llm::jinja {
namespace {

Value call_dictionary_method(const Value& self, std::string_view name, const Arguments& arguments) {
    const Dictionary& dictionary = self.as<Dictionary>();
    if (name == "get") {
        const Bound given = arguments.bind({"", ""}, 1);
        const Value* found = dictionary.find(given[0]);
        return found != nullptr ? *found : given[1];
    }
    if (name == "fromkeys") refuse({"the method 'fromkeys'"});
    arguments.bind({});
    if (name == "copy") return self;
    Values items;
    for (const auto& [key, value] : dictionary.members()) {
        items.push_back(name == "keys" ? key : name == "values" ? value : Value::sequence({key, value}, Kind::tuple));
    }
    return Value::sequence(std::move(items), Kind::view,
                           Text::borrowed(name == "keys"     ? "keys"
                                          : name == "values" ? "values"
                                                             : "items"));
}

Value call_sequence_method(const Value& self, std::string_view name, const Arguments& arguments) {
    if (name == "copy") return self;
    const Bound given = name == "count" ? arguments.bind({""}, 1) : arguments.bind({"", "", ""}, 1);
    const auto matches = [&](const Value& item) { return equal(item, given[0]); };
    if (name == "count") return static_cast<std::size_t>(std::ranges::count_if(self.items(), matches));
    const Value window = slice_of(self, given[1], given[2], Value::none());
    const auto found = std::ranges::find_if(window.items(), matches);
    if (found == window.items().end()) reject({"the item is not found"});
    const std::size_t skipped = self.items().size() - length_of(slice_of(self, given[1], Value::none(), Value::none()));
    return skipped + static_cast<std::size_t>(found - window.items().begin());
}

Value call_loop_method(const Loop& loop, std::string_view name, const Arguments& arguments) {
    if (name == "cycle") {
        if (arguments.positional.empty()) reject({"there is nothing to cycle through"});
        return arguments.positional[loop.index % arguments.positional.size()];
    }
    if (loop.last_changed == nullptr) refuse({"using 'loop' after its loop"});
    const Value current = Value::sequence(arguments.positional);
    return !equal(std::exchange(*loop.last_changed, current), current);
}

Value call_cycler_method(Cursor& cycler, std::string_view name) {
    Value result = name == "next" ? cycler.current() : Value::none();
    cycler.position = name == "next" ? cycler.position + 1 : 0;
    return result;
}

}  // namespace

bool is_among(std::string_view name, Phrases names) { return std::ranges::find(names, name) != names.end(); }

bool has_method(const Value& receiver, std::string_view name) {
    switch (receiver.kind()) {
        case Kind::string: return has_string_method(name);
        case Kind::dictionary: return is_among(name, {"get", "items", "keys", "values", "copy", "fromkeys"});
        case Kind::list: return is_among(name, {"count", "index", "copy"});
        case Kind::tuple:
        case Kind::range: return is_among(name, {"count", "index"});
        case Kind::loop: return is_among(name, {"cycle", "changed"});
        case Kind::cycler: return is_among(name, {"next", "reset"});
        default: return false;
    }
}

bool would_modify(const Value& receiver, std::string_view name) {
    return receiver.is(Kind::dictionary) && is_among(name, {"clear", "pop", "popitem", "setdefault", "update"});
}

Value call_method(const Value& receiver, std::string_view name, const Arguments& arguments) {
    switch (receiver.kind()) {
        case Kind::string: return call_string_method(receiver, name, arguments);
        case Kind::dictionary: return call_dictionary_method(receiver, name, arguments);
        case Kind::loop: return call_loop_method(receiver.as<Loop>(), name, arguments);
        case Kind::cycler: return call_cycler_method(receiver.as<Cursor>(), name);
        default: return call_sequence_method(receiver, name, arguments);
    }
}

}  // namespace lanewise::llm::jinja
