#pragma once
// Makes text of what a kernel has printed.

#include <lanewise/detail/abi.hpp>
#include <lanewise/detail/print_format.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace lanewise::printing {

struct Value {
    detail::PrintKind kind;
    std::uint64_t bits = 0;
    std::string_view text;
};

/// `values` are those of the site's kinds, and the compiler has checked that its format suits them.
std::string format(const detail::PrintSite& site, std::span<const Value> values);

/// To standard output, in one piece, and flushed.
void write(std::string_view output);

}  // namespace lanewise::printing
