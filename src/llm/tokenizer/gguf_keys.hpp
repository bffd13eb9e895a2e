#pragma once
// The names and numbers under which GGUF keeps a tokenizer.

#include <cstdint>
#include <string>
#include <string_view>

namespace lanewise::llm::gguf_keys {

/// Numbered as in tokenizer.ggml.token_type.
enum class TokenType : std::int32_t { normal = 1, unknown, control, user_defined, unused, byte };

inline std::string key(std::string_view name) { return "tokenizer.ggml." + std::string(name); }

inline constexpr const char* chat_template = "tokenizer.chat_template";
inline constexpr const char* tool_template = "tokenizer.chat_template.tool_use";
inline constexpr const char* template_names = "tokenizer.chat_templates";

// What a tokenizer.json can say and GGUF's own keys cannot. llama.cpp ignores these.

/// Metaspace's "first" or "always". It takes the place of add_space_prefix.
inline constexpr const char* prepend_scheme = "tokenizer.lanewise.prepend_scheme";
/// The ids of the tokens that take the white space before them, and after them.
inline constexpr const char* lstrip = "tokenizer.lanewise.lstrip";
inline constexpr const char* rstrip = "tokenizer.lanewise.rstrip";
/// The ids of normal tokens that are also found in the raw text, as user-defined ones are.
inline constexpr const char* literal_tokens = "tokenizer.lanewise.literal_tokens";

}  // namespace lanewise::llm::gguf_keys
