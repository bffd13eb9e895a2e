#pragma once

#include "support/outcome.hpp"

#include <initializer_list>
#include <source_location>
#include <string_view>

namespace lanewise::test {

/// `result` is an error of that kind, whose message has each of `phrases`.
template <class T>
void expect_error(const Result<T>& result, ErrorKind kind, std::initializer_list<std::string_view> phrases,
                  std::source_location at = std::source_location::current()) {
    const Error error = error_of(result, at);
    INFO(at.file_name() << ':' << at.line() << ": " << error.message());
    CHECK(error.kind() == kind);
    for (const std::string_view phrase : phrases) {
        CAPTURE(phrase);
        CHECK(error.message().contains(phrase));
    }
}

}  // namespace lanewise::test
