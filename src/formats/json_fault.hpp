#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lanewise::formats {

/// "line 3, column 14": where `source` stops being JSON, which simdjson does not say. Columns count bytes.
std::optional<std::string> locate_json_fault(std::string_view source);

}  // namespace lanewise::formats
