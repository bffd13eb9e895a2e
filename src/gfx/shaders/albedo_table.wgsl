// How much of a uniform light each lobe reflects, with n.v across and roughness down.
// Specular is f0 * red + green, and sheen is blue. Needs: full_screen, microfacets, sampling.

const sample_count = 256u;

@fragment
fn integrate(in: Covered) -> @location(0) vec4f {
    let view = from_angles(0.0, in.uv.x);
    let alpha = in.uv.y * in.uv.y;
    var sum = vec3f();
    for (var index = 0u; index < sample_count; index++) {
        let point = lattice_point(index, sample_count);
        let half = ggx_normal(point, alpha);
        let v_h = dot(view, half);
        let n_l = max(2.0 * v_h * half.z - view.z, 0.0);
        let specular = 4.0 * ggx_visibility(n_l, view.z, alpha) * n_l * v_h / half.z;
        let grazing = grazing_weight(v_h);

        // Sheen lies near the horizon, so these samples crowd there.
        let light = from_angles(point.x, point.y * point.y);
        let sheen = sheen_brdf(light.z, view.z, normalize(light + view).z, in.uv.y) * light.z * 4.0 * pi * point.y;
        sum += vec3f(specular * (1.0 - grazing), specular * grazing, sheen);
    }
    return vec4f(saturate(sum / f32(sample_count)), 1.0);
}
