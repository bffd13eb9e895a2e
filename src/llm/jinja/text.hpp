#pragma once
// A string that knows which of its bytes are trusted. A trusted byte comes only from `literal`, or from a copy or a
// respelling of bytes that were all trusted.

#include "llm/tokenizer/marked_text.hpp"

#include <memory>
#include <string_view>

namespace lanewise::llm::jinja {

/// Copies and slices share their bytes, and appending takes amortized time even then. Bytes never move or change.
class Text {
public:
    Text() = default;
    /// These two borrow `bytes`, which must outlive the rendering.
    static Text literal(std::string_view bytes) { return {bytes, true}; }
    static Text borrowed(std::string_view bytes) { return {bytes, false}; }
    static Text untrusted(std::string_view bytes);

    [[nodiscard]] std::string_view view() const { return bytes_; }
    [[nodiscard]] std::size_t size() const { return bytes_.size(); }
    [[nodiscard]] bool empty() const { return bytes_.empty(); }
    /// In bytes. Needs: begin <= size().
    [[nodiscard]] Text slice(std::size_t begin, std::size_t end = std::string_view::npos) const;

    void append(const Text& other);
    void append_untrusted(std::string_view bytes);
    void append_padding(std::string_view fill, std::int64_t count);
    /// Appends `spelling`, which stands for `original`, and is trusted if all of that is.
    void append_respelled(std::string_view spelling, const Text& original);

    [[nodiscard]] MarkedText marked() const;

private:
    struct Buffer;

    Text(std::string_view bytes, bool trusted) : bytes_(bytes), trusted_(trusted) {}
    /// One for each byte: 1 where it is trusted. Needs: a buffer.
    [[nodiscard]] char* marks() const;
    void copy_to(char* bytes, char* marks) const;
    void extend(const Text& other);

    std::string_view bytes_ = "";
    std::shared_ptr<Buffer> buffer_;
    bool trusted_ = false;  ///< Of all bytes, where there is no buffer.
};

}  // namespace lanewise::llm::jinja
