#pragma once
// The algorithms of `lanewise bench wgsl`: each in C++, with its bounds checks, and then by hand in WGSL.

#include "cli/bench/operands.hpp"

#include <lanewise/lanewise.hpp>

#include <cstdint>
#include <string_view>

namespace lanewise::cli::bench_wgsl {

inline constexpr std::uint32_t threads = 256;

inline void copy(Index i, Slice<const Quad> from, Disjoint<Quad> to) { to[i] = from[i]; }

inline constexpr std::string_view copy_source = R"(
@group(0) @binding(0) var<storage> source: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> destination: array<vec4f>;
@group(0) @binding(2) var<uniform> count: u32;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let i = id.x + id.y * grid.x * 256u;
    if i < count { destination[i] = source[i]; }
}
)";

/// One sum for each group: its threads stride over the values, and then add up in a tree.
inline void reduce(Group<threads> group, Slice<const Quad> values, Slice<float> sums, std::uint32_t count) {
    float sum = 0;
    for (std::uint32_t i = group.global_id(); i < count; i += group.count() * threads) {
        const Quad quad = values[i];
        sum += (quad[0] + quad[1]) + (quad[2] + quad[3]);
    }
    const auto partial = group.shared<float, threads>();
    const std::uint32_t own = group.local_id();
    partial[own] = sum;
    for (std::uint32_t half = threads / 2; half > 0; half /= 2) {
        group.barrier();
        if (own < half) partial[own] += partial[own + half];
    }
    if (own == 0) sums[group.id()] = partial[0];
}

inline constexpr std::string_view reduce_source = R"(
@group(0) @binding(0) var<storage> values: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
@group(0) @binding(2) var<uniform> count: u32;
var<workgroup> partials: array<f32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) grid: vec3u,
        @builtin(local_invocation_index) own: u32) {
    var sum = 0.0;
    for (var i = group.x * 256u + own; i < count; i += grid.x * 256u) {
        let quad = values[i];
        sum += (quad.x + quad.y) + (quad.z + quad.w);
    }
    partials[own] = sum;
    for (var half = 128u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if own < half { partials[own] += partials[own + half]; }
    }
    if own == 0u { sums[group.x] = partials[0]; }
}
)";

inline constexpr std::uint32_t tile = 64;

/// c = a b, for square matrices whose side is a multiple of `tile`. A group makes one tile of c, 16 terms at a time
/// through shared memory, and each of its threads makes 4 by 4 elements.
inline void multiply(Group<threads> group, Slice<const Quad> a, Slice<const Quad> b, Slice<Quad> c,
                     std::uint32_t side) {
    const auto a_tile = group.shared<Quad, threads>();  // 64 rows of 4 quads.
    const auto b_tile = group.shared<Quad, threads>();  // 16 rows of 16 quads.
    const std::uint32_t own = group.local_id();
    const std::uint32_t width = side / 4;
    const std::uint32_t top = group.id() / (side / tile) * tile;
    const std::uint32_t column = group.id() % (side / tile) * 16 + own % 16;
    Quad sums[4] = {};
    for (std::uint32_t first = 0; first < side; first += 16) {
        a_tile[own] = a[(top + own / 4) * width + first / 4 + own % 4];
        b_tile[own] = b[(first + own / 16) * width + column];
        group.barrier();
        for (std::uint32_t quad = 0; quad < 4; ++quad) {
            Quad right[4];
            for (std::uint32_t term = 0; term < 4; ++term) right[term] = b_tile[(quad * 4 + term) * 16 + own % 16];
            for (std::uint32_t row = 0; row < 4; ++row) {
                const Quad left = a_tile[(own / 16 * 4 + row) * 4 + quad];
                for (std::uint32_t term = 0; term < 4; ++term) {
                    for (std::uint32_t lane = 0; lane < 4; ++lane) sums[row][lane] += left[term] * right[term][lane];
                }
            }
        }
        group.barrier();
    }
    for (std::uint32_t row = 0; row < 4; ++row) c[(top + own / 16 * 4 + row) * width + column] = sums[row];
}

// Unrolled by hand, since the guard that wgpu puts in every loop may keep a driver from doing it.
inline constexpr std::string_view multiply_source = R"(
@group(0) @binding(0) var<storage> a: array<vec4f>;
@group(0) @binding(1) var<storage> b: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> c: array<vec4f>;
@group(0) @binding(3) var<uniform> side: u32;
var<workgroup> a_tile: array<vec4f, 256>;
var<workgroup> b_tile: array<vec4f, 256>;

fn add_row(sum: vec4f, left: vec4f, right: mat4x4f) -> vec4f {
    let two_terms = fma(left.yyyy, right[1], fma(left.xxxx, right[0], sum));
    return fma(left.wwww, right[3], fma(left.zzzz, right[2], two_terms));
}

fn add_quad(sums: mat4x4f, own: u32, quad: u32) -> mat4x4f {
    let x = quad * 64u + own % 16u;
    let y = own / 16u * 16u + quad;
    let right = mat4x4f(b_tile[x], b_tile[x + 16u], b_tile[x + 32u], b_tile[x + 48u]);
    return mat4x4f(add_row(sums[0], a_tile[y], right), add_row(sums[1], a_tile[y + 4u], right),
                   add_row(sums[2], a_tile[y + 8u], right), add_row(sums[3], a_tile[y + 12u], right));
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) own: u32) {
    let width = side / 4u;
    let top = group.y * 64u;
    let column = group.x * 16u + own % 16u;
    var sums = mat4x4f();
    for (var first = 0u; first < side; first += 16u) {
        a_tile[own] = a[(top + own / 4u) * width + first / 4u + own % 4u];
        b_tile[own] = b[(first + own / 16u) * width + column];
        workgroupBarrier();
        sums = add_quad(add_quad(add_quad(add_quad(sums, own, 0u), own, 1u), own, 2u), own, 3u);
        workgroupBarrier();
    }
    let corner = (top + own / 16u * 4u) * width + column;
    c[corner] = sums[0];
    c[corner + width] = sums[1];
    c[corner + 2u * width] = sums[2];
    c[corner + 3u * width] = sums[3];
}
)";

}  // namespace lanewise::cli::bench_wgsl
