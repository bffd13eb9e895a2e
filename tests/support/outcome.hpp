#pragma once
// Assertions on a Result.

#include <lanewise/result.hpp>

#include <catch2/catch_test_macros.hpp>

#include <source_location>
#include <type_traits>

namespace lanewise::test {

/// The value of `result`. An error fails the test with its message.
template <class T>
T must(Result<T> result, std::source_location at = std::source_location::current()) {
    if (!result) FAIL(at.file_name() << ':' << at.line() << ": " << result.error().message());
    if constexpr (!std::is_void_v<T>) return std::move(result).value();
}

/// The error of `result`. Success fails the test.
template <class T>
Error error_of(const Result<T>& result, std::source_location at = std::source_location::current()) {
    if (result) FAIL(at.file_name() << ':' << at.line() << ": expected an error");
    return result.error();
}

}  // namespace lanewise::test
