// What compute.js calls.

#include "binding.hpp"

#include <vector>

lanewise::Task<lanewise::Result<std::vector<float>>> iterate_on(lanewise::Device gpu, std::vector<float> values,
                                                                unsigned iterations);

namespace lanewise::web {
namespace {

/// From one Float32Array to a new one.
Answer iterate(val input, unsigned iterations) {
    const Device device = LW_CO_TRY(Device::open());
    std::vector<float> values(input["length"].as<unsigned>());
    val(emscripten::typed_memory_view(values.size(), values.data())).call<void>("set", input);
    values = LW_CO_TRY(co_await iterate_on(device, std::move(values), iterations));
    co_return val(emscripten::typed_memory_view(values.size(), values.data())).call<val>("slice");
}

EMSCRIPTEN_BINDINGS(compute) {
    expose<describe_device>("describeDevice");
    expose<iterate>("iterate");
}

}  // namespace
}  // namespace lanewise::web
