// The direction of a place on a cube map's face, as WebGPU samples it.

fn face_direction(face: u32, uv: vec2f) -> vec3f {
    let at = uv * 2.0 - 1.0;
    let side = 1.0 - 2.0 * f32(face & 1u);
    var direction = vec3f(side * at.x, -at.y, side);
    if face < 2u {
        direction = vec3f(side, -at.y, -side * at.x);
    } else if face < 4u {
        direction = vec3f(at.x, side, side * at.y);
    }
    return normalize(direction);
}
