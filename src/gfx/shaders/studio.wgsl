// The built-in environment: a grey room with soft boxes. It has no tint, and lights a face that looks along +Z with
// a mean radiance near 1, so base colours come out as authored. The instance is the face.
// Needs: full_screen, cube_faces.

// 1 within a rectangle that faces the origin from `towards`, and 0 outside.
fn soft_box(direction: vec3f, towards: vec3f, half_size: vec2f) -> f32 {
    let axis = normalize(towards);
    let right = normalize(cross(vec3f(0.0, 1.0, 0.0), axis));
    let depth = max(dot(direction, axis), 1e-3);
    let at = abs(vec2f(dot(direction, right), dot(direction, cross(axis, right)))) / depth;
    let inside = 1.0 - smoothstep(half_size - 0.04, half_size + 0.04, at);
    return inside.x * inside.y;
}

@fragment
fn studio(in: Covered) -> @location(0) vec4f {
    let direction = face_direction(in.instance, in.uv);
    let ground = mix(0.28, 0.16, saturate(-direction.y));
    let walls = mix(0.5, 0.75, saturate(direction.y));
    var radiance = mix(ground, walls, smoothstep(-0.1, -0.02, direction.y));
    radiance += 7.0 * soft_box(direction, vec3f(-0.5, 0.6, 0.8), vec2f(0.28, 0.22));
    radiance += 1.8 * soft_box(direction, vec3f(0.7, 0.2, 0.7), vec2f(0.12, 0.3));
    radiance += 1.5 * soft_box(direction, vec3f(0.1, 1.0, -0.1), vec2f(0.3, 0.3));
    radiance += 4.0 * soft_box(direction, vec3f(0.45, 0.35, -0.8), vec2f(0.3, 0.2));
    radiance += 1.8 * soft_box(direction, vec3f(-0.7, 0.15, -0.7), vec2f(0.12, 0.3));
    return vec4f(vec3f(radiance), 1.0);
}
