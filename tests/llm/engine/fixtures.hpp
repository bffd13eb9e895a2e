#pragma once

#include "llm/checkpoint/random_model.hpp"
#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/reference.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <catch2/generators/catch_generators_range.hpp>

#include <memory>
#include <random>
#include <vector>

namespace lanewise::test {

using formats::ElementType;

inline const std::vector<ElementType> every_weight_type{ElementType::f32,  ElementType::f16,  ElementType::bf16,
                                                        ElementType::q8_0, ElementType::q4_0, ElementType::q6_k};

inline bool rounds_input(ElementType type) { return type == ElementType::q4_0 || type == ElementType::q6_k; }

/// The CPU runs CUDA's kernels too, so that they are tested where there is no GPU.
inline std::vector<llm::Schedule> schedules_of(const Device& device) {
    if (device.info().kind == DeviceKind::cpu) return {llm::Schedule::cpu, llm::Schedule::cuda};
    return {llm::Launcher::for_device(device).schedule};
}

/// On the CPU, CUDA's kernels divide their work as for an H100.
inline llm::Launcher launcher_for(const Device& device, llm::Schedule schedule) {
    llm::Launcher launcher = llm::Launcher::for_device(device);
    if (launcher.schedule != schedule) launcher = {launcher.stream, schedule, 132};
    return launcher;
}

inline std::vector<float> normal_values(std::size_t count, std::uint32_t seed, float deviation = 1) {
    std::mt19937 engine(seed);
    std::normal_distribution<float> normal(0, deviation);
    std::vector<float> values(count);
    for (float& value : values) value = normal(engine);
    return values;
}

inline Doubles widened(std::span<const float> values) { return {values.begin(), values.end()}; }

/// Random weights, whose bytes join `storage`.
inline llm::Tensor random_tensor(std::vector<std::shared_ptr<const void>>& storage, ElementType type,
                                 std::uint32_t rows, std::uint32_t columns) {
    const formats::ElementLayout& layout = formats::layout_of(type);
    const auto bytes = std::make_shared<std::vector<std::byte>>(std::size_t{rows} * columns / layout.block_values *
                                                                layout.block_bytes);
    llm::fill_random_blocks(type, *bytes, 1000 + storage.size());
    storage.push_back(bytes);
    return {"random", type, rows, columns, *bytes};
}

}  // namespace lanewise::test
