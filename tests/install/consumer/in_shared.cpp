#include "steps.hpp"

lanewise::Result<void> negate(const lanewise::Device& device, const lanewise::Buffer<int>& values) {
    return device.launch(values.size(), [](lanewise::Index i, lanewise::Disjoint<int> x) { x[i] = -x[i]; }, values);
}
