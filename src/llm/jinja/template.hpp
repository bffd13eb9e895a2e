#pragma once
// Renders chat templates as Jinja2 does for transformers. See docs/templates.md.

#include "formats/json_value.hpp"
#include "llm/tokenizer/marked_text.hpp"

#include <memory>
#include <span>
#include <string_view>

namespace lanewise::llm::jinja {

struct Program;

/// Immutable. Copies share the compiled form.
class Template {
public:
    /// `name` is what errors begin with: "NAME:LINE: cause".
    static Result<Template> compile(std::string_view source, std::string_view name);

    /// Any thread may render. `variables` is an object. Its strings are untrusted, except those at `trusted_paths`,
    /// such as "bos_token" or "messages/*/role".
    [[nodiscard]] Result<MarkedText> render(const formats::JsonValue& variables,
                                            std::span<const std::string_view> trusted_paths = {}) const;

private:
    explicit Template(std::shared_ptr<const Program> program) : program_(std::move(program)) {}

    std::shared_ptr<const Program> program_;
};

}  // namespace lanewise::llm::jinja
