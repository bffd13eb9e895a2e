#pragma once
// The checks that every algorithm makes of its arguments. Each error starts with the operation's name.

#include <lanewise/detail/arguments.hpp>
#include <lanewise/device.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <cstdint>
#include <expected>
#include <initializer_list>
#include <span>
#include <string_view>

namespace lanewise::algo::detail {

using lanewise::detail::Plain;
using lanewise::detail::Region;

/// An argument's name and sizes: `{"x", x.extent().values}`, or `{"out", {{out.size()}}}`.
struct NamedShape {
    std::string_view name;
    std::span<const std::uint64_t> sizes;
};

/// "gemm: a is 3x4 and b is 5x6, but a's columns must be as many as b's rows".
std::unexpected<Error> shape_mismatch(std::string_view operation, NamedShape first, NamedShape second,
                                      std::string_view rule);

/// An error unless the shapes are the same.
Result<void> check_same_shape(std::string_view operation, NamedShape first, NamedShape second);

/// "fft: " and then `why`.
std::unexpected<Error> bad_argument(std::string_view operation, std::string_view why);

struct NamedRegion {
    std::string_view name;
    Region region;
};

enum class InPlace : std::uint8_t { refused, allowed };

/// An error if `output` shares a byte with one of `others`. `InPlace::allowed` lets it be the very same range.
Result<void> check_apart(std::string_view operation, NamedRegion output, std::initializer_list<NamedRegion> others,
                         InPlace in_place = InPlace::refused);

/// The stream's device, whose description lasts as long as the process.
Result<const DeviceInfo*> device_of(const Stream& stream);

/// Whether the device runs kernels built for `target::Feature::cpu`.
inline bool is_cpu(const DeviceInfo& device) {
    return device.kind == DeviceKind::cpu || device.kind == DeviceKind::check;
}

template <class T>
constexpr T divide_up(T count, std::type_identity_t<T> part) {
    return count / part + (count % part != 0 ? 1 : 0);
}

template <class T>
constexpr T round_up(T count, std::type_identity_t<T> part) {
    return divide_up(count, part) * part;
}

}  // namespace lanewise::algo::detail
