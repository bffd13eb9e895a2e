// Directions about +Z for integrating over a hemisphere. Needs: microfacets.

// A Fibonacci lattice: an angle about the axis, and a fraction from 0 to 1.
fn lattice_point(index: u32, count: u32) -> vec2f {
    return vec2f(2.0 * pi * fract(f32(index) * 0.618034), (f32(index) + 0.5) / f32(count));
}

fn from_angles(around: f32, cosine: f32) -> vec3f {
    let sine = sqrt(max(1.0 - cosine * cosine, 0.0));
    return vec3f(sine * cos(around), sine * sin(around), cosine);
}

// A microfacet's normal, with density D (n.h).
fn ggx_normal(point: vec2f, alpha: f32) -> vec3f {
    return from_angles(point.x, sqrt((1.0 - point.y) / (1.0 + (alpha * alpha - 1.0) * point.y)));
}
