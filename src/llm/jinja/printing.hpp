#pragma once
// Python's str, repr and json.dumps. Strings keep their trust. Numbers, punctuation and escapes are untrusted.

#include "llm/jinja/value.hpp"

namespace lanewise::llm::jinja {

Text to_text(const Value& value);
Text to_repr(const Value& value);

struct JsonStyle {
    bool ascii_only = false;
    bool sort_keys = false;
    std::optional<Text> indent;
    Text after_item;
    Text after_key;
};

Text to_json(const Value& value, const JsonStyle& style);

}  // namespace lanewise::llm::jinja
