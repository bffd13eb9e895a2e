#include "factor.hpp"
#include "steps.hpp"

lanewise::Result<void> multiply(const lanewise::Device& device, const lanewise::Buffer<int>& values) {
    return device.launch(values.size(), [](lanewise::Index i, lanewise::Disjoint<int> x) { x[i] *= factor; }, values);
}
