#pragma once
// The `@binding`s of the scene's shaders. Group 0 is the frame's, and group 1 a batch's.

#include "gfx/pbr/material_kind.hpp"

#include <cstdint>

namespace lanewise::gfx::binding {

enum Frame : std::uint32_t {
    frame,
    morph_weights,
    joint_matrices,
    materials,
    environment,
    albedo_table,
    trilinear,
    backdrop,
    lights,
    to_shadow_maps,
    shadow_maps,
    is_nearer,
};

enum Batch : std::uint32_t { morph_targets, first_texture, first_sampler = first_texture + texture_slots.size() };

}  // namespace lanewise::gfx::binding
