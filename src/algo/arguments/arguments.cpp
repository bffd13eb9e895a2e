#include <lanewise/detail/algo/arguments.hpp>

#include "message/message.hpp"
#include "runtime/allocation.hpp"

#include <algorithm>
#include <string>

namespace lanewise::algo::detail {
namespace {

std::string describe(NamedShape shape) {
    if (shape.sizes.size() == 1) {
        return text("{} has {} element{}", shape.name, shape.sizes[0], shape.sizes[0] == 1 ? "" : "s");
    }
    std::string sizes;
    for (const std::uint64_t size : shape.sizes) sizes += text("{}{}", sizes.empty() ? "" : "x", size);
    return text("{} is {}", shape.name, sizes);
}

bool is_same_range(Region a, Region b) { return a.bytes == b.bytes && start_of(a).address() == start_of(b).address(); }

}  // namespace

std::unexpected<Error> shape_mismatch(std::string_view operation, NamedShape first, NamedShape second,
                                      std::string_view rule) {
    return bad_argument(operation, text("{} and {}, but {}", describe(first), describe(second), rule));
}

Result<void> check_same_shape(std::string_view operation, NamedShape first, NamedShape second) {
    if (std::ranges::equal(first.sizes, second.sizes)) return {};
    return shape_mismatch(operation, first, second, "they must be the same");
}

std::unexpected<Error> bad_argument(std::string_view operation, std::string_view why) {
    return failure(ErrorKind::invalid_argument, "{}: {}", operation, why);
}

Result<void> check_apart(std::string_view operation, NamedRegion output, std::initializer_list<NamedRegion> others,
                         InPlace in_place) {
    for (const NamedRegion& other : others) {
        if (!overlap(output.region, other.region)) continue;
        if (in_place == InPlace::allowed && is_same_range(output.region, other.region)) continue;
        return bad_argument(operation, text("{} overlaps {}; they must be apart{}", output.name, other.name,
                                            in_place == InPlace::allowed ? ", or the very same range" : ""));
    }
    return {};
}

Result<const DeviceInfo*> device_of(const Stream& stream) { return &LW_TRY(stream.device()).info(); }

}  // namespace lanewise::algo::detail
