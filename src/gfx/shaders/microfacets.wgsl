// The terms of glTF's BRDFs: appendix B of its specification, and KHR_materials_sheen. `alpha` is roughness squared.

const pi = 3.14159265;

// How far Schlick's Fresnel term has gone from its value at normal incidence to 1.
fn grazing_weight(cosine: f32) -> f32 {
    let x = saturate(1.0 - cosine);
    return x * x * x * x * x;
}

// Trowbridge-Reitz. The sine comes from a cross product, as 1 - cos^2 loses all its digits in a sharp highlight.
fn ggx_distribution(normal: vec3f, half: vec3f, alpha: f32) -> f32 {
    let across = cross(normal, half);
    let along = dot(normal, half) * alpha;
    let ratio = alpha / (dot(across, across) + along * along);
    return ratio * ratio / pi;
}

// Smith's height-correlated masking and shadowing, over 4 (n.l) (n.v).
fn ggx_visibility(n_l: f32, n_v: f32, alpha: f32) -> f32 {
    let squared = alpha * alpha;
    let sum = n_l * sqrt(mix(n_v * n_v, 1.0, squared)) + n_v * sqrt(mix(n_l * n_l, 1.0, squared));
    return 0.5 / max(sum, 1e-6);
}

fn charlie_distribution(n_h: f32, alpha: f32) -> f32 {
    return (2.0 + 1.0 / alpha) * pow(max(1.0 - n_h * n_h, 1e-6), 0.5 / alpha) / (2.0 * pi);
}

// Estevez and Kulla's fit, with the extension's coefficients.
fn charlie_exponent(x: f32, alpha: f32) -> f32 {
    let t = (1.0 - alpha) * (1.0 - alpha);
    let fit = mix(vec4f(21.5473, 3.82987, 0.19823, -1.97760), vec4f(25.3245, 3.32435, 0.16801, -1.27393), vec4f(t));
    return fit.x / (1.0 + fit.y * pow(max(x, 1e-6), fit.z)) + fit.w * x + mix(-4.32054, -4.85967, t);
}

fn charlie_lambda(cosine: f32, alpha: f32) -> f32 {
    let near = charlie_exponent(min(cosine, 1.0 - cosine), alpha);
    return exp(select(2.0 * charlie_exponent(0.5, alpha) - near, near, cosine < 0.5));
}

fn sheen_brdf(n_l: f32, n_v: f32, n_h: f32, roughness: f32) -> f32 {
    let alpha = max(roughness * roughness, 0.005);
    let hidden = 1.0 + charlie_lambda(n_v, alpha) + charlie_lambda(n_l, alpha);
    return charlie_distribution(n_h, alpha) / max(hidden * 4.0 * n_v * n_l, 1e-6);
}
