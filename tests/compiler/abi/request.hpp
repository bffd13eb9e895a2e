#pragma once
// All that passes between the runner and code of another ABI: pointers, and structs that every ABI lays out alike.

#include <lanewise/detail/launch.hpp>

#include <cstdint>

constexpr std::uint32_t group_size = 64;
constexpr std::uint32_t input_count = 2 * group_size;

struct Request {
    std::uint32_t probe;  ///< Its position in for_each_probe, from 0.
    lanewise::detail::Region input;
    lanewise::detail::Region output;
    void (*submit)(Request* request, const lanewise::detail::Launch* launch) noexcept;
};

extern "C" [[gnu::visibility("default")]] void launch_probe(Request* request);
