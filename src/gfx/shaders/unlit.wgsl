// KHR_materials_unlit, and points and lines with no normals. Their colours are shown as they are.
// Needs: material, display.

@fragment
fn shade(in: Varyings) -> @location(0) vec4f {
    let colour = base_colour_of(in);
    return vec4f(encoded(colour.rgb + emission_of(in)), colour.a);
}
