#pragma once

#include <lanewise/lanewise.hpp>

namespace lanewise::test {

Result<void> double_in_static_library(const Stream& stream, const BufferSlice<int>& values);
Result<void> negate_in_shared_library(const Stream& stream, const BufferSlice<int>& values);

}  // namespace lanewise::test
