// Leaves a masked material's holes out of a shadow map. Needs: material.

@fragment
fn cut(in: Varyings) {
    _ = base_colour_of(in);
}
