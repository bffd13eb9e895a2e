// The built-in environment: a grey room with soft boxes. It has no tint, and lights a face that looks along +Z with
// a mean radiance near 1, so base colours come out as authored. It is a formula that blurs itself, so that starting
// needs no cube of it and one pipeline.

// 1 within a rectangle that faces the origin from `towards`, and 0 outside. Its power is the same at any blur.
fn soft_box(direction: vec3f, blur: f32, towards: vec3f, half_size: vec2f) -> f32 {
    let axis = normalize(towards);
    let right = normalize(cross(vec3f(0.0, 1.0, 0.0), axis));
    let at = vec2f(dot(direction, right), dot(direction, cross(axis, right))) / max(dot(direction, axis), 1e-9);
    let edges = smoothstep(vec4f(-1.0), vec4f(1.0), vec4f(at + half_size, at - half_size) / blur);
    return (edges.x - edges.z) * (edges.y - edges.w);
}

fn mean_radiance(direction: vec3f, solid_angle: f32) -> vec3f {
    let blur = max(sqrt(solid_angle), 0.04);
    let ground = mix(0.28, 0.16, saturate(-direction.y));
    let walls = mix(0.5, 0.75, saturate(direction.y));
    var radiance = mix(ground, walls, smoothstep(-1.0, 1.0, (direction.y + 0.06) / blur));
    radiance += 7.0 * soft_box(direction, blur, vec3f(-0.5, 0.6, 0.8), vec2f(0.28, 0.22));
    radiance += 1.8 * soft_box(direction, blur, vec3f(0.7, 0.2, 0.7), vec2f(0.12, 0.3));
    radiance += 1.5 * soft_box(direction, blur, vec3f(0.1, 1.0, -0.1), vec2f(0.3, 0.3));
    radiance += 4.0 * soft_box(direction, blur, vec3f(0.45, 0.35, -0.8), vec2f(0.3, 0.2));
    radiance += 1.8 * soft_box(direction, blur, vec3f(-0.7, 0.15, -0.7), vec2f(0.12, 0.3));
    return vec3f(radiance);
}
