#include "kernels.hpp"

namespace lanewise::test {
namespace {

void append(Index i, Disjoint<int> values, int digit, std::uint32_t delay) {
    // Xorshift never reaches zero, but no compiler can tell.
    std::uint32_t state = i + 1;
    for (std::uint32_t pass = 0; pass < delay; ++pass) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    if (state != 0) values[i] = values[i] * 10 + digit;
}

}  // namespace

Result<void> append_digit(const Stream& stream, const BufferSlice<int>& values, int digit) {
    return stream.launch(values.size(), kernel<append>, values, digit, 0U);
}

Result<void> append_digit_slowly(const Stream& stream, const BufferSlice<int>& values, int digit) {
    return stream.launch(values.size(), kernel<append>, values, digit, 3'000'000U);
}

Result<void> store_past_end(const Stream& stream, const BufferSlice<int>& values) {
    return stream.launch(1, [](Index, Slice<int> out) { out[out.size()] = 1; }, values);
}

Result<void> slice_past_end(const Stream& stream, const BufferSlice<int>& values) {
    return stream.launch(1, [](Index, Slice<int> out) { out[0] += out.slice(1, out.size()).size(); }, values);
}

}  // namespace lanewise::test
