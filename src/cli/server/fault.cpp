#include "cli/server/fault.hpp"

#include "formats/json_value.hpp"

namespace lanewise::cli::server {

using formats::JsonValue;

Fault Fault::of_request(const Error& error, std::string parameter) {
    const ErrorKind kind = error.kind();
    const bool is_clients =
        kind == ErrorKind::invalid_argument || kind == ErrorKind::unsupported || kind == ErrorKind::bad_data;
    return {is_clients ? 400 : 500, error.message(), std::move(parameter)};
}

std::string Fault::json() const {
    const auto or_null = [](const std::string& words) { return words.empty() ? JsonValue() : JsonValue(words); };
    const char* type = status == 429 ? "rate_limit_error" : status >= 500 ? "server_error" : "invalid_request_error";
    const JsonValue error =
        JsonValue::Object{{"message", message}, {"type", type}, {"param", or_null(parameter)}, {"code", or_null(code)}};
    return JsonValue(JsonValue::Object{{"error", error}}).dump();
}

}  // namespace lanewise::cli::server
