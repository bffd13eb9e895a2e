#include "library_kernels.hpp"

namespace lanewise::test {

Result<void> negate_in_shared_library(const Stream& stream, const BufferSlice<int>& values) {
    return stream.launch(values.size(), [](Index i, Disjoint<int> out) { out[i] *= -1; }, values);
}

}  // namespace lanewise::test
