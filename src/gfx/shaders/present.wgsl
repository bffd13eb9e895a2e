// Copies a frame into an image of the display, which stores sRGB as plain numbers. Needs: full_screen, display.

@group(0) @binding(0) var frame: texture_2d<f32>;

@fragment
fn present(in: Covered) -> @location(0) vec4f {
    return vec4f(encoded(textureLoad(frame, vec2u(in.position.xy), 0).rgb), 1.0);
}
