#pragma once
// The kernels that the tests of order and lifetime share, so that each is compiled once.

#include <lanewise/lanewise.hpp>

#include <vector>

namespace lanewise::test {

using Ints = std::vector<int>;

/// values = values * 10 + digit, so that the result spells the order in which the work ran.
Result<void> append_digit(const Stream& stream, const BufferSlice<int>& values, int digit);
/// The same, after milliseconds of work: long enough that anything which failed to wait would get in first.
Result<void> append_digit_slowly(const Stream& stream, const BufferSlice<int>& values, int digit);

/// These fault with "an index is out of range", and with "a sub-slice is out of range".
Result<void> store_past_end(const Stream& stream, const BufferSlice<int>& values);
Result<void> slice_past_end(const Stream& stream, const BufferSlice<int>& values);

}  // namespace lanewise::test
