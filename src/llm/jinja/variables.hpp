#pragma once

#include "formats/json_value.hpp"
#include "llm/jinja/value.hpp"

namespace lanewise::llm::jinja {

/// Borrows the strings of `variables`, and raises the budget in proportion to their size.
Value import_variables(const formats::JsonValue& variables, std::span<const std::string_view> trusted_paths);

}  // namespace lanewise::llm::jinja
