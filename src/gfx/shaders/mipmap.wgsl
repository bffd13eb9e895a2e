// Halves a level with a box filter. Needs: full_screen.

@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

// For even sides, where one bilinear sample is the mean of four texels.
@fragment
fn halve(in: Covered) -> @location(0) vec4f {
    return textureSampleLevel(larger, bilinear, in.uv, 0.0);
}

// The shares of three texels in the one at `index`. Along an odd side it covers a little over two.
fn shares(index: u32, side: u32) -> vec3f {
    if side % 2u == 0u { return vec3f(0.5, 0.5, 0.0); }
    let half = f32(side / 2u);
    return vec3f(half - f32(index), half, f32(index) + 1.0) / f32(side);
}

// For any side, and for formats that cannot be filtered.
@fragment
fn halve_by_area(in: Covered) -> @location(0) vec4f {
    let size = textureDimensions(larger);
    let texel = vec2u(in.position.xy);
    let across = shares(texel.x, size.x);
    let down = shares(texel.y, size.y);
    var sum = vec4f();
    for (var y = 0u; y < 3u; y++) {
        for (var x = 0u; x < 3u; x++) {
            sum += across[x] * down[y] * textureLoad(larger, min(2u * texel + vec2u(x, y), size - 1u), 0);
        }
    }
    return sum;
}
