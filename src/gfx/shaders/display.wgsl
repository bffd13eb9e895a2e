// From light to what the target stores.

// Khronos PBR Neutral.
fn tone_map(radiance: vec3f) -> vec3f {
#if TONE_MAPPED
    const fresnel = 0.04;
    const knee = 0.8 - fresnel;
    const desaturation = 0.15;
    let least = min(radiance.r, min(radiance.g, radiance.b));
    let colour = radiance - select(fresnel, least - least * least / (4.0 * fresnel), least <= 2.0 * fresnel);
    let peak = max(max(colour.r, knee), max(colour.g, colour.b));
    let new_peak = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3f(new_peak), colour * new_peak / peak, 1.0 / (desaturation * (peak - new_peak) + 1.0));
#else
    const largest_half = 65504.0;
    return min(radiance, vec3f(largest_half));
#endif
}

fn encoded(colour: vec3f) -> vec3f {
#if ENCODES_SRGB
    return select(1.055 * pow(max(colour, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055, 12.92 * colour, colour <= vec3f(0.0031308));
#else
    return colour;
#endif
}
