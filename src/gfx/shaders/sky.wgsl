// The environment as the background. Needs: full_screen, frame, display.

@group(0) @binding(1) var environment: texture_cube<f32>;
@group(0) @binding(2) var trilinear: sampler;

@fragment
fn sky(in: Covered) -> @location(0) vec4f {
    let direction = frame.sight * vec3f(in.uv.x * 2.0 - 1.0, 1.0 - in.uv.y * 2.0, 1.0);
    let radiance = textureSampleLevel(environment, trilinear, direction, 0.0).rgb * frame.environment_intensity;
    return vec4f(encoded(tone_map(radiance)), 1.0);
}
