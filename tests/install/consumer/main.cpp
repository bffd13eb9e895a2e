#include "steps.hpp"

#include <cstdio>

#ifdef __clang__
constexpr const char* compiler = "Clang";
#else
constexpr const char* compiler = "GCC";
#endif

lanewise::Result<void> run() {
    const lanewise::Device device = LW_TRY(lanewise::Device::open());
    const auto values = LW_TRY(device.upload(std::vector{10, 20, 30}));
    for (const auto step : {multiply, negate, add_index}) LW_TRY(step(device, values));
    const std::vector<int> result = LW_TRY(values.read());
    std::printf("%s: %d %d %d", compiler, result[0], result[1], result[2]);
    return {};
}

int main() {
    const lanewise::Result<void> outcome = run();
    if (!outcome) std::fputs(outcome.error().message().c_str(), stderr);
    return outcome ? 0 : 1;
}
