#include "library_kernels.hpp"

namespace lanewise::test {

Result<void> double_in_static_library(const Stream& stream, const BufferSlice<int>& values) {
    return stream.launch(values.size(), [](Index i, Disjoint<int> out) { out[i] *= 2; }, values);
}

}  // namespace lanewise::test
