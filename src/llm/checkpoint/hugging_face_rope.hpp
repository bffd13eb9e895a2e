#pragma once

#include "llm/checkpoint/blueprint.hpp"

namespace lanewise::llm {

/// Reads RoPE's base and scaling from config.json, over whatever the family has filled in.
Result<void> read_hugging_face_rope(const formats::Json& json, Blueprint& blueprint);

}  // namespace lanewise::llm
