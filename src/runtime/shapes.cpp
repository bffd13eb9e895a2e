// What is said of shapes that do not fit.

#include <lanewise/detail/launch.hpp>
#include <lanewise/shaped_buffer.hpp>

#include "message/message.hpp"
#include "runtime/launch_checks.hpp"

#include <algorithm>

namespace lanewise::detail {
namespace {

/// A negative number that was widened is shown as it was written.
std::string joined(Numbers numbers, std::string_view separator = " x ") {
    std::string all;
    for (const std::uint64_t number : numbers) {
        all += text("{}{}", all.empty() ? "" : separator, static_cast<std::int64_t>(number));
    }
    return all;
}

}  // namespace

std::unexpected<Error> shape_does_not_fit(Numbers extent, std::size_t elements) {
    return failure(ErrorKind::invalid_argument,
                   "shaped: {} does not fit a buffer of {} elements; the product may not exceed that, and each size, "
                   "like the product of all but the first, must be from 0 to 2^32 - 1",
                   joined(extent), elements);
}

std::unexpected<Error> block_does_not_fit(Numbers origin, Numbers size, Numbers extent) {
    return failure(ErrorKind::invalid_argument, "block: {} elements from [{}] do not fit in {}", joined(size),
                   joined(origin, ", "), joined(extent));
}

std::unexpected<Error> part_is_empty(const char* operation, Numbers size) {
    return failure(ErrorKind::invalid_argument, "{}: the size is {}, and each part needs at least one element",
                   operation, joined(size));
}

Result<void> check_owners(const KernelInfo& kernel, std::uint32_t position, const char* what,
                          const std::uint64_t* owners, const std::uint64_t* sizes, std::size_t rank) {
    const Numbers most(owners, rank);
    const Numbers asked(sizes, rank);
    if (std::ranges::equal(asked, most, std::less_equal{})) return {};
    LW_TRY(check_version(kernel));
    return failure(ErrorKind::invalid_argument,
                   "launch: argument {} of kernel {} is a Disjoint of {} {}, but the launch is {}; launch over its "
                   "owners() at most",
                   position, kernel.name, joined(most), what, joined(asked));
}

}  // namespace lanewise::detail
