// What is read from NVIDIA's libraries, here stand-ins for them, and from the processor's counters.

#include "runtime/cuda/survey.hpp"

#include "cli/device_usage.hpp"

#include <catch2/catch_test_macros.hpp>

#include <map>
#include <numeric>

namespace lanewise::cuda {
namespace {

struct Libraries {
    std::map<std::string_view, void*> symbols;

    template <class Function>
    void add(const char* name, Function function) {
        symbols[name] = reinterpret_cast<void*>(+function);
    }
    void* operator()(const char* name) const { return symbols.contains(name) ? symbols.at(name) : nullptr; }
};

TEST_CASE("the driver's state follows from how it starts") {
    Libraries libraries;
    CHECK(survey_driver(libraries).state == DriverState::absent);
    static int status = 0;
    libraries.add("cuInit", [](unsigned) { return status; });
    libraries.add("cuDriverGetVersion", [](int* version) {
        *version = 11080;
        return 0;
    });
    const std::map<int, DriverState> states{{0, DriverState::working},           {34, DriverState::stub},
                                            {100, DriverState::sees_no_gpu},     {803, DriverState::module_mismatch},
                                            {804, DriverState::module_mismatch}, {999, DriverState::failed}};
    for (const auto [code, state] : states) {
        status = code;
        const DriverSurvey survey = survey_driver(libraries);
        CHECK(survey.state == state);
        CHECK(survey.serves == 11080);
        CHECK(survey.error == (code == 0 ? "" : "error " + std::to_string(code)));
    }
}

TEST_CASE("a card's usage comes from the NVML device that has its UUID") {
    Libraries libraries;
    libraries.add("cuDeviceGet", [](int* device, int ordinal) {
        *device = ordinal;
        return 0;
    });
    libraries.add("cuDeviceGetUuid_v2", [](unsigned char* bytes, int device) {
        std::iota(bytes, bytes + 16, 0xA0 * device);
        return 0;
    });
    CHECK_FALSE(measure_card(1, libraries).used_bytes);

    libraries.add("nvmlInit_v2", [] { return 0; });
    libraries.add("nvmlDeviceGetHandleByUUID", [](const char* uuid, void** card) {
        static int the_card = 0;
        *card = &the_card;
        return std::string_view(uuid) == "GPU-a0a1a2a3-a4a5-a6a7-a8a9-aaabacadaeaf" ? 0 : 6;
    });
    libraries.add("nvmlDeviceGetMemoryInfo", [](void*, unsigned long long* total_free_used) {
        total_free_used[2] = 5ULL << 32;
        return 0;
    });
    CHECK(measure_card(1, libraries).used_bytes == 5ULL << 32);
    CHECK_FALSE(measure_card(1, libraries).load_percent);
    libraries.add("nvmlDeviceGetUtilizationRates", [](void*, unsigned* kernels_and_memory) {
        kernels_and_memory[0] = 83;
        kernels_and_memory[1] = 12;
        return 0;
    });
    CHECK(measure_card(1, libraries).load_percent == 83);
    CHECK_FALSE(measure_card(0, libraries).used_bytes);
}

TEST_CASE("the processor's load leaves out idle time and waits for disks") {
    const auto earlier = cli::ProcessorTime::parse("cpu  100 0 50 1000 10 0 0 0 0 0");
    CHECK(cli::ProcessorTime::parse("cpu  120 0 55 1060 25 0 0 0 20 0").percent_busy_since(earlier) == 25);
    CHECK_FALSE(earlier.percent_busy_since(earlier));
    CHECK_FALSE(cli::ProcessorTime::parse("").percent_busy_since({}));
}

}  // namespace
}  // namespace lanewise::cuda
