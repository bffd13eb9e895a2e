#pragma once
// What a schema may ask for, and what a document may hold. docs/schemas.md has the same table.

#include "message/message.hpp"

#include <cstddef>
#include <cstdint>
#include <limits>

namespace lanewise::llm::schemas {

constexpr std::size_t max_schema_values = 100'000;
constexpr std::size_t max_schema_bytes = 1 << 20;  ///< Of its strings and keys.
constexpr std::size_t max_schema_nesting = 128;    ///< Also of $ref, allOf, anyOf and oneOf at one value.
constexpr std::size_t max_alternatives = 1024;
constexpr std::uint32_t max_least_count = 1'000'000;  ///< Of minLength and minItems.
constexpr std::size_t max_pattern_nesting = 64;
constexpr std::size_t max_pattern_states = 20'000;
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr std::size_t max_steps = 500'000;
#else
constexpr std::size_t max_steps = 50'000'000;
#endif

constexpr std::uint32_t max_document_nesting = 64;
constexpr std::size_t max_readings = max_alternatives;  ///< Of one value at once. Later ones are dropped.
constexpr std::uint32_t max_white_space = 1;            ///< Between two JSON tokens. A weak model would fill any more.

/// As a most, no limit. As a distance or a depth, out of reach.
constexpr std::uint32_t unbounded = std::numeric_limits<std::uint32_t>::max();

/// Bounds the time and the memory that one schema takes. A step is a few instructions or about four bytes kept.
class Budget {
public:
    Result<void> spend(std::size_t steps) {
        spent_ += steps;
        if (spent_ <= max_steps) return {};
        return exhausted();
    }

private:
    [[gnu::noinline]] static Result<void> exhausted() {
        return failure(ErrorKind::unsupported, "the schema is too complex; the limit is {} steps", max_steps);
    }

    std::size_t spent_ = 0;
};

}  // namespace lanewise::llm::schemas
