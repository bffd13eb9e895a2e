#pragma once
// Unicode regular expressions, in the dialect of tokenizer files (Oniguruma's).

#include <lanewise/result.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise::llm {

struct Match {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// Any thread may search.
class Regex {
public:
    static Result<Regex> compile(std::string_view pattern);
    /// A pattern that matches exactly `literal`.
    static std::string escape(std::string_view literal);

    /// The first match from `start` on. Needs: `text` is valid UTF-8, and no character spans `start`.
    [[nodiscard]] Result<std::optional<Match>> find(std::string_view text, std::size_t start) const;

    [[nodiscard]] const std::string& source() const { return source_; }

private:
    std::string source_;
    std::shared_ptr<void> code_;
};

}  // namespace lanewise::llm
