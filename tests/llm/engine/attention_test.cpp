#include "llm/engine/attention_cases.hpp"

namespace lanewise::test {
namespace {

using llm::CacheFormat;

void check(const Device& device, const AttentionCase& test) {
    std::vector<llm::Launcher> launchers;
    for (const llm::Schedule schedule : schedules_of(device)) launchers.push_back(launcher_for(device, schedule));
    if (device.info().kind == DeviceKind::webgpu) {
        // As on an adapter with no subgroups.
        launchers.push_back(launcher_for(device, llm::Schedule::webgpu));
        launchers.back().subgroup_size = 0;
    }
    check_attention(device, launchers, test);
}

}  // namespace

TEST_CASE("attention matches double precision for heads of any size", "[engine]") {
    const Device device = GENERATE(every_device());
    const llm::HeadLayout layout{.heads = 6,
                                 .kv_heads = 2,
                                 .size = GENERATE(2U, 8U, 48U, 64U, 80U, 100U, 128U, 256U),
                                 .format = GENERATE(from_range(every_cache_format))};
    for (const std::uint32_t position : {0, 1, 31, 32, 63, 64, 127, 128, 129, 255, 256, 700})
        check(device, {layout, {position}});
    check(device, {layout, {70, 0, 300, 31}});
}

TEST_CASE("attention honours a window and a cap", "[engine]") {
    const Device device = GENERATE(every_device());
    const llm::HeadLayout layout{
        .heads = 4, .kv_heads = 2, .size = 64, .format = GENERATE(from_range(every_cache_format))};
    const std::uint32_t window = GENERATE(1, 32, 45, 300);
    for (const std::uint32_t position : {window - 1, window, 700U}) check(device, {layout, {position}, {}, 4, window});
    check(device, {layout, {5, 333, window}, {1, 3, 1}, 0, window});
}

TEST_CASE("attention matches double precision at the shapes of Llama 2 7B and TinyLlama", "[engine]") {
    const Device device = GENERATE(every_device());
    const std::uint32_t position = GENERATE(100, 4096);
    check(device, {{.heads = 32, .kv_heads = 32, .size = 128, .format = CacheFormat::f16}, {position}});
    check(device, {{.heads = 32, .kv_heads = 4, .size = 64, .format = CacheFormat::f16}, {position}});
}

TEST_CASE("attention scores may exceed the range of f16", "[engine]") {
    const Device device = GENERATE(every_device());
    check(device, {.layout = {.heads = 4, .kv_heads = 2, .size = 64, .format = CacheFormat::f16},
                   .positions = {300},
                   .query_deviation = 1e5});
}

}  // namespace lanewise::test
