#pragma once
// Arrays on a device, with their values in double precision for a reference.

#include <lanewise/numeric.hpp>
#include <lanewise/shaped_buffer.hpp>

#include "algo/values.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <vector>

namespace lanewise::test {

using Values = std::vector<double>;

/// Half a unit in the last place, and a little for sums in `float`.
template <class T>
inline constexpr double tolerance = 4e-6 + (std::same_as<T, half>       ? 0x1p-11
                                            : std::same_as<T, bfloat16> ? 0x1p-8
                                                                        : 0);

/// Values that `T` holds exactly, within `spread` of `centre`.
template <class T>
Values draw(std::size_t count, std::uint64_t seed, float spread = 1, float centre = 0) {
    Values values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = T(centre + spread * random_value<float>(i, seed));
    return values;
}

/// A slice that starts `offset` elements into its buffer.
template <class T>
BufferSlice<T> put(const Device& device, const Values& values, std::size_t offset = 0) {
    std::vector<T> narrow(offset + values.size());
    for (std::size_t i = 0; i < values.size(); ++i) narrow[offset + i] = static_cast<float>(values[i]);
    return must(must(device.upload(narrow)).slice(offset, values.size()));
}
template <class T, std::size_t Rank>
ShapedBuffer<T, Rank> put(const Device& device, const Values& values, Extent<Rank> extent, std::size_t offset = 0) {
    return must(shaped(put<T>(device, values, offset), extent));
}

inline Values poison(std::size_t count) { return Values(count, NAN); }

template <class T>
Values got(const BufferSlice<T>& buffer) {
    const std::vector<T> narrow = must(buffer.read());
    return {narrow.begin(), narrow.end()};
}
template <class T, std::size_t Rank>
Values got(const ShapedBuffer<T, Rank>& array) {
    return got(array.elements());
}

/// `count` elements that repeat `pattern`, made on the device.
template <class T>
BufferSlice<T> repeated(const Device& device, const Values& pattern, std::size_t count) {
    const BufferSlice<T> all = must(device.stream().alloc_for_overwrite<T>(count));
    must(device.stream().copy(must(all.slice(0, pattern.size())), put<T>(device, pattern)));
    for (std::size_t done = pattern.size(); done < count; done *= 2) {
        const std::size_t more = std::min(done, count - done);
        must(device.stream().copy(must(all.slice(done, more)), must(all.slice(0, more))));
    }
    return all;
}

template <class T>
Values last_of(const BufferSlice<T>& buffer, std::size_t count) {
    return got(must(buffer.slice(buffer.size() - count, count)));
}

/// A huge case has more elements than 32 bits count.
inline constexpr std::size_t huge_count = (std::size_t{1} << 32) + (std::size_t{1} << 24);

inline void skip_unless_huge_fits(const Device& device) {
    if (!holds_huge_buffers(device, huge_count * sizeof(bfloat16))) SKIP("the device holds no buffers beyond 4 GiB");
}

/// Records `issue()`, and twice replays it and calls `verify()`.
template <class Issue, class Verify>
void replay_twice(const Device& device, Issue issue, Verify verify) {
    const Recording recording = must(device.stream().record(issue));
    for (int pass = 0; pass < 2; ++pass) {
        must(recording.replay());
        verify();
    }
}

}  // namespace lanewise::test
