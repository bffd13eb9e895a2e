// An equirectangular picture as a cube's face, which is the instance. Its middle lies along +X, and its top along +Y.
// Needs: full_screen, cube_faces, microfacets.

@group(0) @binding(0) var panorama: texture_2d<f32>;
@group(0) @binding(1) var trilinear: sampler;

@fragment
fn unwrap(in: Covered) -> @location(0) vec4f {
    let texel = dpdx(in.uv.x);
    // Four samples a texel, so that a small sun keeps its power wherever it falls.
    let level = log2(f32(textureDimensions(panorama).x) * texel / 8.0);
    var sum = vec3f();
    for (var corner = 0u; corner < 4u; corner++) {
        let offset = (vec2f(f32(corner & 1u), f32(corner >> 1u)) - 0.5) * 0.5 * texel;
        let direction = face_direction(in.instance, in.uv + offset);
        let uv = vec2f(0.5 + atan2(direction.z, direction.x) / (2.0 * pi), acos(clamp(direction.y, -1.0, 1.0)) / pi);
        sum += textureSampleLevel(panorama, trilinear, uv, level).rgb;
    }
    return vec4f(max(sum / 4.0, vec3f()), 1.0);
}
