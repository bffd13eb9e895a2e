#pragma once

#include "llm/checkpoint/random_model.hpp"
#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/reference.hpp"
#include "llm/engine/weights/packer.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <catch2/generators/catch_generators_range.hpp>

#include <memory>
#include <random>
#include <vector>

namespace lanewise::test {

using formats::ElementType;

inline const auto every_weight_type = [] {
    std::vector<ElementType> types(formats::element_type_count);
    for (std::size_t index = 0; index < types.size(); ++index) types[index] = static_cast<ElementType>(index);
    return types;
}();

/// One or more for each kernel. The other types differ from Q4_K only in how they unpack a piece.
inline const std::vector<ElementType> main_weight_types{ElementType::f32,  ElementType::f16,  ElementType::bf16,
                                                        ElementType::q8_0, ElementType::q4_0, ElementType::q4_k,
                                                        ElementType::q6_k};

inline bool rounds_input(ElementType type) {
    return formats::layout_of(type).block_values > 1 && type != ElementType::q8_0;
}

/// The CPU runs CUDA's kernels too, so that they are tested where there is no GPU.
inline std::vector<llm::Schedule> schedules_of(const Device& device) {
    if (device.info().kind == DeviceKind::cpu) return {llm::Schedule::cpu, llm::Schedule::cuda};
    return {llm::Launcher::for_device(device).schedule};
}

/// On the CPU, CUDA's kernels divide their work as for an H100.
inline llm::Launcher launcher_for(const Device& device, llm::Schedule schedule) {
    llm::Launcher launcher = llm::Launcher::for_device(device);
    if (launcher.schedule != schedule) launcher = {launcher.stream, schedule, 132, launcher.has_gpu_kernels};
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

/// Runs `add` on a packer twice: to measure, and to fill.
auto packed_on(const Device& device, const auto& add) {
    llm::Arena arena(device.info().max_buffer_bytes);
    llm::Packer packer(device.stream(), arena, device.info().max_view_bytes);
    must(add(packer));
    must(arena.allocate(device));
    return must(add(packer));
}

}  // namespace lanewise::test
