// Light from the environment, by the split sum. Needs: surface, microfacets.

@group(0) @binding(4) var environment: texture_cube<f32>; // Roughness rises evenly through its levels, to 1.
@group(0) @binding(5) var albedo_table: texture_2d<f32>;
@group(0) @binding(6) var trilinear: sampler;

fn surroundings(direction: vec3f, roughness: f32) -> vec3f {
    let level = roughness * f32(textureNumLevels(environment) - 1u);
    return textureSampleLevel(environment, trilinear, direction, level).rgb * frame.environment_intensity;
}

fn albedos(n_v: f32, roughness: f32) -> vec3f {
    return textureSampleLevel(albedo_table, trilinear, vec2f(n_v, roughness), 0.0).rgb;
}

// With the light that bounces again among microfacets, as Fdez-Aguera sums it, so that a white metal loses none.
fn specular_albedo(f0: vec3f, table: vec3f) -> vec3f {
    let missed = saturate(1.0 - table.r - table.g);
    let mean_fresnel = f0 + (1.0 - f0) / 21.0;
    return (f0 * table.r + table.g) / (1.0 - mean_fresnel * missed);
}

#if TRANSMISSION
// The scene without its glass, with premultiplied alpha. Where that is clear, the environment shows.
@group(0) @binding(7) var backdrop: texture_2d<f32>;

fn light_from_behind(surface: Surface) -> vec3f {
    let clip = frame.to_clip * vec4f(surface.position + surface.path, 1.0);
    let blur = surface.roughness * transmission_blur(surface);
    let level = blur * f32(textureNumLevels(backdrop) - 1u);
    let behind = textureSampleLevel(backdrop, trilinear, vec2f(0.5, -0.5) * clip.xy / clip.w + 0.5, level);
    return (behind.rgb + (1.0 - behind.a) * surroundings(-surface.view, blur)) * surface.transmittance;
}
#endif

// What the layers below any clearcoat reflect and transmit.
fn image_lighting(surface: Surface) -> vec3f {
    let n_v = saturate(dot(surface.normal, surface.view));
    let mirror = reflect(-surface.view, surface.normal);
    let reflected = surroundings(mirror, surface.roughness);
    var scattered = surroundings(surface.normal, 1.0);
#if TRANSMISSION
    scattered = mix(scattered, light_from_behind(surface), surface.transmission);
#endif
    let table = albedos(n_v, surface.roughness);
    let gloss = surface.specular * specular_albedo(surface.f0, table);
    let dielectric = gloss * reflected + (1.0 - largest(gloss)) * surface.base_colour * scattered;
    var radiance = mix(dielectric, specular_albedo(saturate(surface.base_colour), table) * reflected, surface.metallic);
#if SHEEN
    // The lobe is broad at any roughness, and the blurriest levels stand in for it.
    let sheen = surface.sheen_colour * albedos(n_v, surface.sheen_roughness).b;
    radiance = radiance * (1.0 - largest(sheen)) + sheen * surroundings(mirror, mix(0.6, 1.0, surface.sheen_roughness));
#endif
    return radiance;
}
