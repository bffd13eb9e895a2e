// A material at one point. Needs: material.

struct Surface {
    position: vec3f,
    view: vec3f,        // Towards the camera.
    face_normal: vec3f, // Before any normal map. Like the others, it is on the side that is seen.
    normal: vec3f,
    base_colour: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    f0: vec3f, // Of the dielectric.
    specular: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f,
    sheen_colour: vec3f,
    sheen_roughness: f32,
    transmission: f32,
    ior: f32,
    path: vec3f,          // Of the refracted view ray, through the volume.
    transmittance: vec3f, // Along it.
}

// Of the front face.
fn vertex_normal(in: Varyings, view: vec3f, side: f32) -> vec3f {
#if NORMALS
    return direction_of(in.normal);
#else
    let flat = direction_of(cross(direction_of(dpdx(in.position)), direction_of(dpdy(in.position))));
    return flat * select(side, -side, dot(flat, view) < 0.0);
#endif
}

// A normal map's +X is where u grows, and its +Y where v shrinks.
fn mapped_normal(in: Varyings, normal: vec3f, uv: vec2f, texel: vec3f, scale: f32) -> vec3f {
#if TANGENTS
    let along_u = in.tangent.xyz;
    let handedness = select(1.0, -1.0, in.tangent.w < 0.0);
#else
    let across = dpdx(uv);
    let down = dpdy(uv);
    let turn = sign(across.x * down.y - across.y * down.x);
    let along_u = (dpdx(in.position) * down.y - dpdy(in.position) * across.y) * turn;
    let handedness = -turn * sign(dot(cross(dpdx(in.position), dpdy(in.position)), normal));
#endif
    let tangent = direction_of(along_u - normal * dot(along_u, normal));
    let local = (texel * 2.0 - 1.0) * vec3f(scale, scale * handedness, 1.0);
    return direction_of(mat3x3f(tangent, cross(normal, tangent), normal) * local);
}

// `side` is 1 for the front face, and -1 for the back.
fn surface_at(in: Varyings, base_colour: vec3f, side: f32) -> Surface {
    let material = &materials[in.material];
    var surface: Surface;
    surface.position = in.position;
    surface.view = direction_of(frame.eye.xyz - in.position * frame.eye.w);
    let normal = vertex_normal(in, surface.view, side);
    surface.face_normal = normal * side;
    surface.normal = surface.face_normal;
#if NORMAL_MAP
    surface.normal = side * mapped_normal(in, normal, normal_uv(in), normal_texel(in).rgb, (*material).normal_scale);
#endif
    let packed = metallic_roughness_texel(in);
    surface.base_colour = base_colour;
    surface.metallic = saturate((*material).metallic * packed.b);
    surface.roughness = saturate((*material).roughness * packed.g);
    surface.occlusion = mix(1.0, occlusion_texel(in).r, (*material).occlusion_strength);
    surface.f0 = min((*material).specular_colour * specular_colour_texel(in).rgb, vec3f(1.0));
    surface.specular = (*material).specular * specular_texel(in).a;
#if CLEARCOAT
    surface.clearcoat = saturate((*material).clearcoat * clearcoat_texel(in).r);
    surface.clearcoat_roughness = saturate((*material).clearcoat_roughness * clearcoat_roughness_texel(in).g);
    surface.clearcoat_normal = surface.face_normal;
#endif
#if CLEARCOAT_NORMAL_MAP
    surface.clearcoat_normal = side * mapped_normal(in, normal, clearcoat_normal_uv(in), clearcoat_normal_texel(in).rgb,
                                                    (*material).clearcoat_normal_scale);
#endif
#if SHEEN
    surface.sheen_colour = (*material).sheen_colour * sheen_colour_texel(in).rgb;
    surface.sheen_roughness = saturate((*material).sheen_roughness * sheen_roughness_texel(in).a);
#endif
#if TRANSMISSION
    surface.transmission = saturate((*material).transmission * transmission_texel(in).r);
    surface.ior = (*material).ior;
    surface.transmittance = vec3f(1.0);
#endif
#if VOLUME
    let thickness = (*material).thickness * thickness_texel(in).g;
    surface.path = refract(-surface.view, surface.normal, 1.0 / surface.ior) * thickness * in.scale;
    surface.transmittance = exp(-(*material).absorption * length(surface.path));
#endif
    return surface;
}

fn largest(colour: vec3f) -> f32 {
    return max(colour.r, max(colour.g, colour.b));
}

// Microfacets blur what is behind them only as far as they refract.
fn transmission_blur(surface: Surface) -> f32 {
    return saturate(surface.ior * 2.0 - 2.0);
}
