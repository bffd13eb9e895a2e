// Morphs, skins and places a vertex. Needs: frame, and the constants of the vertex's layout.

struct Instance {
    @location(0) row_x: vec4f,
    @location(1) row_y: vec4f,
    @location(2) row_z: vec4f,
    @location(3) indices: vec4u, // Its material, first joint, first morph weight and number of targets.
}

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(4) position: vec3f,
#if NORMALS
    @location(5) normal: vec3f,
#endif
#if TANGENTS
    @location(6) tangent: vec4f,
#endif
#if COLOURS
    @location(7) colour: vec4f,
#endif
#if UVS
    @location(8) uvs: vec4f,
#endif
#if MORE_UVS
    @location(9) more_uvs: vec4f,
#endif
#if JOINTS
    @location(10) joints: vec4u,
    @location(11) weights: vec4f,
#endif
#if JOINTS_1
    @location(12) joints_1: vec4u,
    @location(13) weights_1: vec4f,
#endif
#if JOINTS_2
    @location(14) joints_2: vec4u,
    @location(15) weights_2: vec4f,
#endif
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) material: u32,
    @location(1) position: vec3f,
#if NORMALS
    @location(2) normal: vec3f,
#endif
#if TANGENTS
    @location(3) tangent: vec4f,
#endif
#if COLOURS
    @location(4) colour: vec4f,
#endif
#if UVS
    @location(5) uvs: vec4f,
#endif
#if MORE_UVS
    @location(6) more_uvs: vec4f,
#endif
#if VOLUME
    @location(7) @interpolate(flat) scale: vec3f,
#endif
}

fn direction_of(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

#if MORPHED
@group(0) @binding(1) var<storage> morph_weights: array<f32>;
// For each vertex and then each target, what is added to the vertex's first `morphed_floats`.
@group(1) @binding(0) var<storage> morph_targets: array<f32>;

fn morphed(rest: Vertex, first_weight: u32, target_count: u32) -> Vertex {
    var added: array<f32, vertex_floats + 2u>;
    for (var index = 0u; index < target_count; index++) {
        let weight = morph_weights[first_weight + index];
        if weight == 0.0 { continue; }
        let start = (rest.index * target_count + index) * morphed_floats;
        for (var at = 0u; at < morphed_floats; at++) { added[at] += weight * morph_targets[start + at]; }
    }
    var vertex = rest;
    vertex.position += vec3f(added[0], added[1], added[2]);
#if NORMALS
    vertex.normal += vec3f(added[3], added[4], added[5]);
#endif
#if TANGENTS
    vertex.tangent += vec4f(added[6], added[7], added[8], 0.0);
#endif
#if COLOURS
    vertex.colour = saturate(vertex.colour + vec4f(added[colour_at], added[colour_at + 1u], added[colour_at + 2u], added[colour_at + 3u]));
#endif
#if UVS
    vertex.uvs += vec4f(added[uvs_at], added[uvs_at + 1u], added[uvs_at + 2u], added[uvs_at + 3u]);
#endif
#if MORE_UVS
    vertex.more_uvs += vec4f(added[uvs_at + 4u], added[uvs_at + 5u], added[uvs_at + 6u], added[uvs_at + 7u]);
#endif
    return vertex;
}
#endif

#if JOINTS
@group(0) @binding(2) var<storage> joint_matrices: array<mat4x4f>;

fn weighted_joints(joints: vec4u, weights: vec4f) -> mat4x4f {
    return weights.x * joint_matrices[joints.x] + weights.y * joint_matrices[joints.y] +
           weights.z * joint_matrices[joints.z] + weights.w * joint_matrices[joints.w];
}

fn skin_matrix(vertex: Vertex, first_joint: u32) -> mat4x4f {
    var sum = weighted_joints(vertex.joints + first_joint, vertex.weights);
#if JOINTS_1
    sum += weighted_joints(vertex.joints_1 + first_joint, vertex.weights_1);
#endif
#if JOINTS_2
    sum += weighted_joints(vertex.joints_2 + first_joint, vertex.weights_2);
#endif
    // Each matrix ends in 1, so this corner is the sum of the weights.
    return sum * (1.0 / max(sum[3].w, 1e-20));
}
#endif

@vertex
fn place(rest: Vertex, instance: Instance) -> Varyings {
#if MORPHED
    let vertex = morphed(rest, instance.indices.z, instance.indices.w);
#else
    let vertex = rest;
#endif
    var model = transpose(mat3x4f(instance.row_x, instance.row_y, instance.row_z));
#if JOINTS
    model = model * skin_matrix(vertex, instance.indices.y);
#endif
    var out: Varyings;
    out.material = instance.indices.x;
    out.position = model * vec4f(vertex.position, 1.0);
    out.clip = frame.to_clip * vec4f(out.position, 1.0);
#if NORMALS
    // The cofactors are the inverse transpose times the determinant, and exist for a flattened node too.
    let cofactors = mat3x3f(cross(model[1], model[2]), cross(model[2], model[0]), cross(model[0], model[1]));
    let handedness = select(1.0, -1.0, dot(cofactors[0], model[0]) < 0.0);
    out.normal = direction_of(cofactors * vertex.normal) * handedness;
#endif
#if TANGENTS
    out.tangent = vec4f(direction_of(model * vec4f(vertex.tangent.xyz, 0.0)), vertex.tangent.w * handedness);
#endif
#if COLOURS
    out.colour = vertex.colour;
#endif
#if UVS
    out.uvs = vertex.uvs;
#endif
#if MORE_UVS
    out.more_uvs = vertex.more_uvs;
#endif
#if VOLUME
    out.scale = vec3f(length(model[0]), length(model[1]), length(model[2]));
#endif
    return out;
}
