#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <lanewise/lanewise.hpp>

lanewise::Result<void> triple_in_static(const lanewise::Device& device, const lanewise::Buffer<int>& numbers);
lanewise::Result<void> negate_in_shared(const lanewise::Device& device, const lanewise::Buffer<int>& numbers);

namespace lanewise::test {

TEST_CASE("kernels in static and shared libraries launch", "[compiler]") {
    Device device = GENERATE(every_device());
    auto numbers = must(device.upload(std::vector{1, 2, 3}));
    must(triple_in_static(device, numbers));
    must(negate_in_shared(device, numbers));
    CHECK(must(numbers.read()) == std::vector{-3, -6, -9});
}

}  // namespace lanewise::test
