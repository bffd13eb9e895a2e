// Built twice, with FUNCTION and FACTOR set differently, into a static library and a shared one.

#include <lanewise/lanewise.hpp>

lanewise::Result<void> FUNCTION(const lanewise::Device& device, const lanewise::Buffer<int>& numbers) {
    return device.launch(numbers.size(), [](lanewise::Index i, lanewise::Disjoint<int> x) { x[i] *= FACTOR; }, numbers);
}
