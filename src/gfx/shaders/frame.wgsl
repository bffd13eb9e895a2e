// What all of a pass shares. Places are relative to the camera, along the world's axes, so that a scene far from the
// origin keeps its precision. All light is already multiplied by the exposure.

struct Frame {
    to_clip: mat4x4f,
    sight: mat3x3f, // From (x, y, 1) in clip space to the direction that is seen there.
    eye: vec4f,     // (0, 0, 0, 1), or the direction towards an orthographic camera and 0.
    exposure: f32,
    environment_intensity: f32,
    light_count: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
