#pragma once
// Enough to compile a launch without the runtime's headers.

#include <lanewise/detail/launch.hpp>

using namespace lanewise;

struct Numbers {
    using value_type = int;
    friend detail::Region region_of(const Numbers& /*numbers*/) { return {}; }
    [[nodiscard]] std::size_t size() const { return 0; }
};
