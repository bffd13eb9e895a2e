#pragma once
// Builds model files byte by byte, with none of the product's own writing code.

#include "support/outcome.hpp"

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace lanewise::test {

template <class... Values>
std::string packed(Values... values) {
    std::string bytes;
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
    return bytes;
}

/// After its length in 64 bits, as GGUF stores a string and safetensors its header.
inline std::string counted(std::string_view bytes) { return packed(std::uint64_t{bytes.size()}) + std::string(bytes); }

inline std::string characters_of(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Checks that `result` is an error whose message holds each of `parts`.
template <class T>
void check_refused(const Result<T>& result, std::initializer_list<std::string_view> parts,
                   std::source_location at = std::source_location::current()) {
    const std::string message = error_of(result, at).message();
    for (const std::string_view part : parts) {
        INFO(at.file_name() << ':' << at.line() << ": no \"" << part << "\" in: " << message);
        CHECK(message.contains(part));
    }
}

}  // namespace lanewise::test
