// One triangle that covers the target. Draw three vertices; the instance's index reaches the fragments.

struct Covered {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f, // From the top left.
    @location(1) @interpolate(flat) instance: u32,
}

@vertex
fn cover(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Covered {
    let uv = vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 2.0;
    return Covered(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv, instance);
}
