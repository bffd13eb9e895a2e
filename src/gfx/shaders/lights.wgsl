// The lights of KHR_lights_punctual, and their shadows. Needs: frame.

struct Light {
    position: vec3f,
    inverse_range: f32,
    direction: vec3f, // In which it shines.
    is_local: f32,    // 0 for a directional light, else 1.
    intensity: vec3f,
    shadow_texel: f32, // In the world; for a local light, at a distance of 1.
    cone_scale: f32,
    cone_offset: f32,
    first_shadow: u32,
    shadow_count: u32, // 0, 1, or 6 for the faces of a cube.
}

@group(0) @binding(8) var<storage> lights: array<Light>;

struct Incidence {
    towards: vec3f,    // The light.
    distance: f32,     // 1 for a directional light.
    irradiance: vec3f, // On a surface that faces it.
}

fn incidence(light: Light, position: vec3f) -> Incidence {
    let offset = select(-light.direction, light.position - position, light.is_local > 0.0);
    let distance = max(length(offset), 1e-9);
    let towards = offset / distance;
    let reach = distance * light.inverse_range;
    let window = saturate(1.0 - reach * reach * reach * reach);
    let cone = saturate(dot(light.direction, -towards) * light.cone_scale + light.cone_offset);
    return Incidence(towards, distance, light.intensity * (window * cone * cone / (distance * distance)));
}

#if SHADOWS
@group(0) @binding(9) var<storage> to_shadow_maps: array<mat4x4f>;
@group(0) @binding(10) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(11) var is_nearer: sampler_comparison;

// +X, -X, +Y, -Y, +Z or -Z.
fn cube_face(direction: vec3f) -> u32 {
    let size = abs(direction);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    return 2u * axis + u32(direction[axis] < 0.0);
}

// The share of the light that reaches the point, from four bilinear comparisons.
fn unshadowed(light: Light, arriving: Incidence, position: vec3f, normal: vec3f) -> f32 {
    if light.shadow_count == 0u { return 1.0; }
    // Lifted clear of every texel that the filter reads, so that a surface does not shade itself.
    let lifted = position + normal * (2.0 * light.shadow_texel * arriving.distance);
    let layer = light.first_shadow + select(0u, cube_face(lifted - light.position), light.shadow_count == 6u);
    let clip = to_shadow_maps[layer] * vec4f(lifted, 1.0);
    let uv = vec2f(0.5, -0.5) * clip.xy / clip.w + 0.5;
    let texel = 1.0 / f32(textureDimensions(shadow_maps).x);
    var sum = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let offset = (vec2f(f32(corner & 1u), f32(corner >> 1u)) - 0.5) * texel;
        sum += textureSampleCompareLevel(shadow_maps, is_nearer, uv + offset, layer, saturate(clip.z / clip.w));
    }
    return sum / 4.0;
}
#endif
