// An environment that is a cube with mipmaps. Needs: microfacets.

@group(0) @binding(1) var source: texture_cube<f32>;
@group(0) @binding(2) var trilinear: sampler;

// From the level whose texels are a little larger than that angle.
fn mean_radiance(direction: vec3f, solid_angle: f32) -> vec3f {
    let side = f32(textureDimensions(source).x);
    let texel_angle = 4.0 * pi / (6.0 * side * side);
    return textureSampleLevel(source, trilinear, direction, 0.5 * log2(solid_angle / texel_angle) + 0.5).rgb;
}
