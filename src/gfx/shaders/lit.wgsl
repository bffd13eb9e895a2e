// Sums a surface's light. Needs: image_lighting, display, and direct_lighting where there are lights.

@fragment
fn shade(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let colour = base_colour_of(in);
#if DOUBLE_SIDED
    let surface = surface_at(in, colour.rgb, select(-1.0, 1.0, is_front));
#else
    let surface = surface_at(in, colour.rgb, 1.0);
#endif
    var radiance = image_lighting(surface) * surface.occlusion + emission_of(in);
    var coat = 0.0;
#if CLEARCOAT
    coat = surface.clearcoat * mix(0.04, 1.0, grazing_weight(abs(dot(surface.clearcoat_normal, surface.view))));
    let mirrored = surroundings(reflect(-surface.view, surface.clearcoat_normal), surface.clearcoat_roughness);
    radiance = mix(radiance, mirrored * surface.occlusion, coat);
#endif
#if LIGHTS
    radiance += direct_lighting(surface, coat);
#endif
    return vec4f(encoded(tone_map(radiance)), colour.a);
}
