#pragma once
// What becomes of a matrix product, in the launch that computed it. One thread finishes one row.
// The choice is made at run time, so that one kernel a weight type serves every matrix of a model.

#include <lanewise/group.hpp>
#include <lanewise/numeric.hpp>

#include "llm/engine/kernels/activations.hpp"
#include "llm/engine/kernels/nonlinear.hpp"
#include "llm/engine/kernels/projection.hpp"

#include <bit>
#include <cstdint>

namespace lanewise::llm {

/// What an RMS norm multiplies its input by. It commutes with the product, so it is applied after it.
inline float rms_factor(const ProjectionShape& shape, float sum_of_squares) {
    return fast_inverse_root(sum_of_squares * shape.inverse_columns + *shape.rms_epsilon);
}

/// The buffers that an epilogue uses; see Projection for what each holds.
struct EpilogueMemory {
    Unchecked<const float> bias, table;
    Unchecked<const Progress> progress;
    Unchecked<float> output, state;
};

/// What a row needs besides its product. It is fetched before the product, so that no latency follows it.
struct alignas(16) RowOperands {
    float bias = 0;
    float first = 1;   ///< The next norm's gain, or RoPE's cosine.
    float second = 0;  ///< RoPE's sine.
    std::uint32_t destination = 0;
};

/// The operands that earlier launches of the pass leave alone.
inline RowOperands constant_operands(const ProjectionShape& shape, const EpilogueMemory& memory, std::uint32_t row) {
    RowOperands operands;
    if (row >= shape.rows) return operands;
    if (memory.bias.size() != 0) operands.bias = memory.bias[row];
    if (shape.epilogue == Epilogue::residual) operands.first = memory.table[row];
    if (shape.epilogue == Epilogue::heads) {
        const HeadLayout& layout = shape.heads;
        const std::uint32_t position = memory.progress[0].position;
        const std::uint32_t head = shape.first_head + row / layout.size;
        const std::uint32_t element = row % layout.size / 2 * 2;
        if (memory.table.size() != 0 && head < layout.heads + layout.kv_heads) {
            operands.first = memory.table[position * layout.size + element];
            operands.second = memory.table[position * layout.size + element + 1];
        }
        operands.destination = head < layout.heads ? head * layout.stride() + element
                                                   : layout.cache_offset(head - layout.heads, memory.progress[0].cell) +
                                                         (layout.format == CacheFormat::f16 ? element / 2 : element);
    }
    return operands;
}

/// What earlier launches left for a row's product to be added to.
inline float residual_of(const ProjectionShape& shape, const EpilogueMemory& memory, std::uint32_t row) {
    return shape.epilogue == Epilogue::residual && row < shape.rows ? memory.state[row] : 0;
}

/// Turns a pair of a head's elements, and stores it as a query or in the cache.
inline void store_head_pair(const ProjectionShape& shape, const EpilogueMemory& memory, std::uint32_t row,
                            const RowOperands& operands, float even, float odd) {
    const float x = even * operands.first - odd * operands.second;
    const float y = even * operands.second + odd * operands.first;
    const HeadLayout& layout = shape.heads;
    if (shape.first_head * layout.size + row < layout.heads * layout.size) {
        memory.output[operands.destination] = x;
        memory.output[operands.destination + 1] = y;
    } else if (layout.format == CacheFormat::f16) {
        memory.state[operands.destination] = std::bit_cast<float>(Vec<half, 2>{x, y});
    } else {
        memory.state[operands.destination] = x;
        memory.state[operands.destination + 1] = y;
    }
}

/// The value of the other thread of a pair, among the first `Capacity`. Every thread must call it.
template <std::uint32_t Capacity, std::uint32_t Threads>
float neighbour_of(Group<Threads> group, float value) {
    if (has_wide_subgroups()) return group.subgroup().shuffle_xor(value, 1);
    const auto values = group.template shared<float, Capacity>().unchecked();
    if (group.local_id() < Capacity) values[group.local_id()] = value;
    group.barrier();
    return values[(group.local_id() ^ 1) % Capacity];
}

/// Finishes the group's `count` rows from `first`. Thread `t` brings the product and residual of row
/// `first + t`, added up. Every thread must call it.
template <std::uint32_t Capacity, std::uint32_t Threads>
void finish_rows(Group<Threads> group, const ProjectionShape& shape, const EpilogueMemory& memory, std::uint32_t first,
                 std::uint32_t count, RowOperands operands, float sum) {
    const std::uint32_t thread = group.local_id();
    const std::uint32_t row = first + thread;
    const bool has_row = thread < count && row < shape.rows;
    const float value = sum + operands.bias;
    // A barrier costs more than a test.
    const bool is_paired =
        shape.epilogue == Epilogue::heads || shape.epilogue == Epilogue::swiglu || shape.epilogue == Epilogue::geglu;
    const float neighbour = has_wide_subgroups() || is_paired ? neighbour_of<Capacity>(group, value) : 0;

    Element element{thread, 0};
    std::uint32_t spread = 1;
    switch (shape.epilogue) {
        case Epilogue::store:
            if (has_row) memory.output[row] = value;
            return;
        case Epilogue::heads:
            if (has_row && thread % 2 == 0) store_head_pair(shape, memory, row, operands, value, neighbour);
            return;
        case Epilogue::residual:
            element = {thread, value, operands.first};
            if (has_row) memory.state[row] = element.value;
            break;
        case Epilogue::gelu: element.value = gelu(value); break;
        case Epilogue::swiglu:
        case Epilogue::geglu:
            element = {thread % 2 == 0 ? thread / 2 : Capacity,
                       (shape.epilogue == Epilogue::swiglu ? silu(value) : gelu(value)) * neighbour};
            first /= 2;
            count /= 2;
            spread = 2;
            break;
    }
    publish<Capacity>(group, memory.output, first, count, element, spread);
}

}  // namespace lanewise::llm
