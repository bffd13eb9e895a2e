// Blurs an environment by a lobe about each direction. A sample is the mean over its share of the lobe, so few are
// needed. The instance is the face. Needs: full_screen, cube_faces, microfacets, sampling, and studio or cube_radiance.

struct Lobe {
    alpha: f32,
    sample_count: u32,
}

@group(0) @binding(0) var<uniform> lobe: Lobe;

// The view is along the normal. With an alpha of 1 the weights are then Lambert's, so that level is diffuse light too.
@fragment
fn blur(in: Covered) -> @location(0) vec4f {
    let normal = face_direction(in.instance, in.uv);
    let right = normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(normal.y) > 0.999), normal));
    let to_world = mat3x3f(right, cross(normal, right), normal);
    // Only this share of the normals reflect the view to above the horizon.
    let useful = 1.0 / (1.0 + lobe.alpha * lobe.alpha);

    var sum = vec4f();
    for (var index = 0u; index < lobe.sample_count; index++) {
        let half = ggx_normal(lattice_point(index, lobe.sample_count) * vec2f(1.0, useful), lobe.alpha);
        let light = 2.0 * half.z * half - vec3f(0.0, 0.0, 1.0);
        let density = ggx_distribution(vec3f(0.0, 0.0, 1.0), half, lobe.alpha) / (4.0 * useful);
        let solid_angle = 1.0 / (f32(lobe.sample_count) * density);
        sum += light.z * vec4f(mean_radiance(to_world * light, solid_angle), 1.0);
    }
    return sum / sum.a;
}
