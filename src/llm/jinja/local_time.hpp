#pragma once

#include <ctime>
#include <string>

namespace lanewise::llm::jinja {

/// What strftime gives for one directive, such as "%d" or "%-d".
std::string local_time_field(std::time_t time, const std::string& directive);

}  // namespace lanewise::llm::jinja
