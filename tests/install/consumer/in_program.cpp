#include "steps.hpp"

lanewise::Result<void> add_index(const lanewise::Device& device, const lanewise::Buffer<int>& values) {
    return device.launch(
        values.size(), [](lanewise::Index i, lanewise::Disjoint<int> x) { x[i] += static_cast<int>(i); }, values);
}
