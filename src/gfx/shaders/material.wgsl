// A material's factors. For each of its textures, NAME_uv and NAME_texel are generated; an absent one is white.
// Needs: vertices.

struct Material {
    base_colour: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    specular_colour: vec3f, // Times the reflectance that the index of refraction gives.
    specular: f32,
    sheen_colour: vec3f,
    sheen_roughness: f32,
    absorption: vec3f, // Per unit of length, as an exponent of e.
    thickness: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    transmission: f32,
    ior: f32,
    uv_transforms: array<mat3x2f, texture_slots>,
}

@group(0) @binding(3) var<storage> materials: array<Material>;

fn base_colour_of(in: Varyings) -> vec4f {
    var colour = materials[in.material].base_colour * base_colour_texel(in);
#if COLOURS
    colour *= in.colour;
#endif
#if MASKED
    if colour.a < materials[in.material].alpha_cutoff { discard; }
#endif
#if BLENDED
    return colour;
#else
    return vec4f(colour.rgb, 1.0);
#endif
}

fn emission_of(in: Varyings) -> vec3f {
    return materials[in.material].emissive * emissive_texel(in).rgb * frame.exposure;
}
