#pragma once
// Bounds a compilation or a rendering. Work that grows with its input spends steps, memory that a template can make
// grow comes from Metered, and every recursion holds a Nesting or follows a Value, whose depth is bounded.

#include <lanewise/result.hpp>

#include <cstddef>
#include <initializer_list>
#include <new>
#include <string_view>

namespace lanewise::llm::jinja {

inline constexpr std::size_t max_source_bytes = 1 << 20;
inline constexpr std::size_t max_syntax_depth = 100;
inline constexpr std::size_t max_evaluation_depth = 1000;
inline constexpr std::size_t max_value_depth = 128;
inline constexpr std::size_t max_text_bytes = 64 << 20;
inline constexpr std::int64_t max_range_length = 100'000;  ///< As in Jinja2's sandbox.

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
inline constexpr std::size_t base_steps = 20'000;
inline constexpr std::size_t steps_per_input_value = 0;
#else
inline constexpr std::size_t base_steps = 10'000'000;
/// Some templates look through all earlier messages for each message.
inline constexpr std::size_t steps_per_input_value = 10'000;
#endif
inline constexpr std::size_t steps_per_input_byte = 16;
inline constexpr std::size_t max_steps = 1'000'000'000;
inline constexpr std::size_t base_memory = 256 << 20;
inline constexpr std::size_t memory_per_input_byte = 32;
inline constexpr std::size_t max_memory = std::size_t{2} << 30;

/// Thrown inside the library, and caught by Template.
struct Fault {
    ErrorKind kind = ErrorKind::invalid_argument;
    std::string cause;
    std::uint32_t line = 0;
};

/// While it lives, it is its thread's budget. It must outlive all that Metered allocates under it.
struct Budget {
    Budget();
    Budget(const Budget&) = delete;
    Budget& operator=(const Budget&) = delete;
    ~Budget();

    std::size_t steps = 0;
    std::size_t step_limit = base_steps;
    std::size_t memory = 0;
    std::size_t memory_limit = base_memory;
    std::size_t depth = 0;
    std::uint32_t line = 1;  ///< Where a fault is reported.
};

inline constinit thread_local Budget* budget = nullptr;

using Phrases = std::initializer_list<std::string_view>;
[[noreturn]] void fail(ErrorKind kind, Phrases cause);
/// Where Jinja2 too would raise an error while rendering.
[[noreturn]] void reject(Phrases cause);
[[noreturn]] void refuse(Phrases construct);
[[noreturn]] void exceed(std::size_t limit, std::string_view unit);

inline void spend(std::size_t steps = 1) {
    budget->steps += steps;
    if (budget->steps > budget->step_limit) exceed(budget->step_limit, "steps");
}
/// For bytes that are copied or searched in bulk.
inline void spend_on_bytes(std::size_t count) { spend(1 + count / 32); }

class Nesting {
public:
    explicit Nesting(std::size_t limit) {
        if (budget->depth >= limit) exceed(limit, "levels of nesting");
        ++budget->depth;
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --budget->depth; }
};

void* allocate_metered(std::size_t bytes);
void release_metered(void* memory, std::size_t bytes);

template <class T>
struct Metered {
    using value_type = T;

    Metered() = default;
    template <class Other>
    Metered(const Metered<Other>&) {}

    // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer.
    T* allocate(std::size_t count) { return static_cast<T*>(allocate_metered(count * sizeof(T))); }
    void deallocate(T* memory, std::size_t count) { release_metered(static_cast<void*>(memory), count * sizeof(T)); }
    // NOLINTEND(bugprone-sizeof-expression)
    bool operator==(const Metered&) const = default;
};

}  // namespace lanewise::llm::jinja
