// Phi-3 and Phi-4: Llama's layers with fused matrices, and LongRoPE that may turn only part of a head.

#include "llm/checkpoint/families/llama.hpp"

namespace lanewise::llm {
namespace {

Result<void> read_phi3(const formats::Json& json, Blueprint& blueprint) {
    return read_llama_settings(json, blueprint, {.context = 4096, .epsilon = 1e-5});
}

}  // namespace

constinit const Family phi3_family{
    .name = "phi3",
    .model_types = {"phi3"},
    .turns_part_of_head = true,
    .is_fused_in_gguf = true,
    .read_config = read_phi3,
    .assume_for_gguf = [](Blueprint& blueprint) { blueprint.names.feed_forward.fused = gguf_names.feed_forward.up; },
};

}  // namespace lanewise::llm
