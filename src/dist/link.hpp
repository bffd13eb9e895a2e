#pragma once

#include <lanewise/dist.hpp>

namespace lanewise::dist::detail {

/// A way between the ranks.
class Link {
public:
    virtual ~Link() = default;
    /// Needs: an exchange whose sizes are right, and not 0.
    virtual Result<Finish> start(const Stream& stream, const Exchange& exchange) = 0;
};

/// How many of its `Element` one rank gives to a gather or gets from a scatter, and else how many there are.
inline std::size_t count_of(const Exchange& exchange) {
    const std::size_t bytes = (exchange.collective == Collective::all_gather ? exchange.in : exchange.out).size();
    return exchange.element == Element::byte ? bytes : bytes / exchange.element_bytes;
}

}  // namespace lanewise::dist::detail
