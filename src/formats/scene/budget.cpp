#include "formats/scene/budget.hpp"

#include "message/message.hpp"

#include <limits>

namespace lanewise::formats {

void Budget::add_source(std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    source_bytes_ += bytes;
}

Result<void> Budget::spend_on_pixels(std::uint64_t bytes, std::string_view place) {
    if (try_spend(bytes, 1, false)) return {};
    return refusal(bytes, 1, place, false);
}

std::uint64_t Budget::geometry_allowance() const {
    constexpr std::uint64_t free_bytes = 256 << 20;
    constexpr std::uint64_t largest = std::numeric_limits<std::uint64_t>::max();
    if (expansion_ != 0 && source_bytes_ > (largest - free_bytes) / expansion_) return largest;
    return free_bytes + source_bytes_ * expansion_;
}

bool Budget::try_spend(std::uint64_t count, std::uint64_t bytes_each, bool geometry) {
    const std::scoped_lock lock(mutex_);
    std::uint64_t bytes = 0;
    if (__builtin_mul_overflow(count, bytes_each, &bytes) || bytes > most_ - total_bytes_) return false;
    if (geometry && bytes > geometry_allowance() - geometry_bytes_) return false;
    total_bytes_ += bytes;
    if (geometry) geometry_bytes_ += bytes;
    return true;
}

std::unexpected<Error> Budget::refusal(std::uint64_t count, std::uint64_t bytes_each, std::string_view place,
                                       bool geometry) {
    const std::scoped_lock lock(mutex_);
    const double bytes = static_cast<double>(count) * static_cast<double>(bytes_each);
    if (geometry && geometry_allowance() - geometry_bytes_ < most_ - total_bytes_) {
        return failure(ErrorKind::bad_data,
                       "{} would decode to {:.0f} bytes, on top of {}; the limit for a scene stored in {} bytes is {}",
                       place, bytes, geometry_bytes_, source_bytes_, geometry_allowance());
    }
    return failure(ErrorKind::bad_data, "{} would decode to {:.0f} bytes, on top of {}; the limit for a scene is {}",
                   place, bytes, total_bytes_, most_);
}

}  // namespace lanewise::formats
