// What a surface sends to the camera of the punctual lights. Needs: surface, microfacets, image_lighting, lights.

// A perfect mirror would show a point of light in no pixel.
const least_alpha = 0.002;

// D V, without the Fresnel term.
fn specular_lobe(normal: vec3f, view: vec3f, towards: vec3f, alpha: f32) -> f32 {
    let width = max(alpha, least_alpha);
    return ggx_distribution(normal, direction_of(view + towards), width) *
           ggx_visibility(saturate(dot(normal, towards)), abs(dot(normal, view)), width);
}

fn fresnel(f0: vec3f, view: vec3f, towards: vec3f) -> vec3f {
    return mix(f0, vec3f(1.0), grazing_weight(dot(view, direction_of(view + towards))));
}

// The BRDF below any clearcoat, times the cosine.
fn base_response(surface: Surface, towards: vec3f) -> vec3f {
    let n_l = saturate(dot(surface.normal, towards));
    let alpha = surface.roughness * surface.roughness;
    let lobe = specular_lobe(surface.normal, surface.view, towards, alpha);
    let gloss = surface.specular * fresnel(surface.f0, surface.view, towards);
    let diffuse = surface.base_colour * ((1.0 - surface.transmission) / pi);
    var dielectric = (gloss * lobe + (1.0 - largest(gloss)) * diffuse) * n_l;
#if TRANSMISSION
    // Light from behind passes as if its mirror image were reflected.
    let mirrored = reflect(towards, surface.normal);
    let passed = 1.0 - largest(surface.specular * fresnel(surface.f0, surface.view, mirrored));
    dielectric += surface.base_colour * surface.transmittance * surface.transmission * passed *
                  specular_lobe(surface.normal, surface.view, mirrored, alpha * transmission_blur(surface)) *
                  saturate(dot(surface.normal, mirrored));
#endif
    var response = mix(dielectric, fresnel(surface.base_colour, surface.view, towards) * lobe * n_l, surface.metallic);
#if SHEEN
    // The lobe grows without bound towards the silhouette, where it would sparkle.
    let n_v = clamp(dot(surface.normal, surface.view), 0.08, 1.0);
    let n_h = dot(surface.normal, direction_of(surface.view + towards));
    let taken = max(albedos(n_v, surface.sheen_roughness).b, albedos(n_l, surface.sheen_roughness).b);
    response = response * (1.0 - largest(surface.sheen_colour) * taken) +
               surface.sheen_colour * sheen_brdf(n_l, n_v, n_h, surface.sheen_roughness) * n_l;
#endif
    return response;
}

// `coat` is the share that the clearcoat reflects.
fn direct_lighting(surface: Surface, coat: f32) -> vec3f {
    var radiance = vec3f();
    for (var index = 0u; index < frame.light_count; index++) {
        let light = lights[index];
        let arriving = incidence(light, surface.position);
        if largest(arriving.irradiance) <= 0.0 { continue; }
        var response = base_response(surface, arriving.towards);
#if CLEARCOAT
        let lobe = specular_lobe(surface.clearcoat_normal, surface.view, arriving.towards,
                                 surface.clearcoat_roughness * surface.clearcoat_roughness);
        response = mix(response, vec3f(lobe * saturate(dot(surface.clearcoat_normal, arriving.towards))), coat);
#endif
#if SHADOWS
        response *= unshadowed(light, arriving, surface.position, surface.face_normal);
#endif
        radiance += response * arriving.irradiance;
    }
    return radiance;
}
