#include "llm/quantise/recipe.hpp"

#include <charconv>

namespace lanewise::llm {
namespace {

using formats::ElementType;

/// The first and last eighths, and every third layer between: what "Q4_K_M" means to those who download one.
bool is_sensitive_layer(std::uint32_t layer, std::uint32_t layers) {
    return layer < layers / 8 || layer >= 7 * layers / 8 || (layer - layers / 8) % 3 == 2;
}

ElementType wanted_type(const Recipe& recipe, std::string_view name, std::uint32_t layers, bool is_tied) {
    std::uint32_t layer = 0;
    if (name.starts_with(gguf_names.layer_prefix)) {
        name.remove_prefix(gguf_names.layer_prefix.size());
        std::from_chars(name.data(), name.data() + name.size(), layer);
        name.remove_prefix(name.find('.') + 1);
    }
    name = name.substr(0, name.find('.'));
    if (name == gguf_names.router || name == gguf_names.position_embedding) return ElementType::f32;
    if (name == (is_tied ? gguf_names.token_embedding : gguf_names.output)) return recipe.output;
    const bool is_sensitive = name == gguf_names.value || name == gguf_names.fused_attention ||
                              name.starts_with(gguf_names.feed_forward.down);
    return is_sensitive && is_sensitive_layer(layer, layers) ? recipe.sensitive : recipe.usual;
}

}  // namespace

ElementType type_for(const Recipe& recipe, const DraftTensor& tensor, std::uint32_t layers, bool is_tied) {
    if (tensor.shape.size() < 2 || tensor.name.contains("_norm.") || tensor.name.ends_with(".bias"))
        return ElementType::f32;
    ElementType type = wanted_type(recipe, tensor.name, layers, is_tied);
    while (tensor.shape.back() % formats::layout_of(type).block_values != 0) {
        type = type == ElementType::q4_k   ? ElementType::q5_0
               : type == ElementType::q6_k ? ElementType::q8_0
                                           : ElementType::f16;
    }
    return type;
}

}  // namespace lanewise::llm
