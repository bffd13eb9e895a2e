#include "llm/jinja/text.hpp"

#include "llm/jinja/budget.hpp"

#include <algorithm>
#include <cstring>

namespace lanewise::llm::jinja {

/// `capacity` bytes, then as many marks.
struct Text::Buffer {
    explicit Buffer(std::size_t size) : capacity(size), bytes(static_cast<char*>(allocate_metered(2 * size))) {}
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { release_metered(bytes, 2 * capacity); }

    std::size_t capacity;
    char* bytes;
    std::size_t used = 0;
};

Text Text::untrusted(std::string_view bytes) {
    Text copy;
    copy.append_untrusted(bytes);
    return copy;
}

Text Text::slice(std::size_t begin, std::size_t end) const {
    Text part = *this;
    part.bytes_ = bytes_.substr(begin, std::max(begin, end) - begin);
    return part;
}

char* Text::marks() const { return buffer_->bytes + buffer_->capacity + (bytes_.data() - buffer_->bytes); }

void Text::copy_to(char* bytes, char* marks) const {
    spend_on_bytes(size());
    std::memcpy(bytes, bytes_.data(), size());
    if (buffer_) {
        std::memcpy(marks, this->marks(), size());
    } else {
        std::memset(marks, trusted_ ? 1 : 0, size());
    }
}

void Text::extend(const Text& other) {
    if (other.empty()) return;
    const std::size_t total = size() + other.size();
    if (total > max_text_bytes) exceed(max_text_bytes, "bytes in a string or in the output");
    // Only a text that ends where its buffer's used part does may grow in place: no other text sees those bytes.
    const bool is_last = buffer_ && bytes_.data() + size() == buffer_->bytes + buffer_->used;
    if (!is_last || other.size() > buffer_->capacity - buffer_->used) {
        const std::size_t capacity = std::min(max_text_bytes, total + (is_last ? total : total / 8) + 32);
        auto larger = std::allocate_shared<Buffer>(Metered<Buffer>(), capacity);
        copy_to(larger->bytes, larger->bytes + capacity);
        larger->used = size();
        bytes_ = {larger->bytes, size()};
        buffer_ = std::move(larger);
    }
    char* end = buffer_->bytes + buffer_->used;
    other.copy_to(end, end + buffer_->capacity);
    buffer_->used += other.size();
    bytes_ = {end - size(), total};
}

void Text::append(const Text& other) {
    if (empty() && other.size() <= max_text_bytes) {
        *this = other;
    } else {
        extend(other);
    }
}

void Text::append_untrusted(std::string_view bytes) { extend({bytes, false}); }

void Text::append_padding(std::string_view fill, std::int64_t count) {
    for (; count > 0; --count) append_untrusted(fill);
}

void Text::append_respelled(std::string_view spelling, const Text& original) {
    const bool trusted =
        original.buffer_ ? std::memchr(original.marks(), 0, original.size()) == nullptr : original.trusted_;
    extend({spelling, trusted && !original.empty()});
}

MarkedText Text::marked() const {
    MarkedText result{std::string(bytes_), {}};
    if (!buffer_) {
        if (trusted_ && !empty()) result.trusted.push_back({0, size()});
        return result;
    }
    const std::string_view all(marks(), size());
    for (std::size_t begin = all.find('\1'); begin < all.size();) {
        if (result.trusted.size() * sizeof(ByteRange) * 3 + budget->memory > budget->memory_limit) {
            exceed(budget->memory_limit, "bytes of memory");
        }
        const std::size_t end = std::min(all.find('\0', begin), all.size());
        result.trusted.push_back({begin, end});
        begin = all.find('\1', end);
    }
    return result;
}

}  // namespace lanewise::llm::jinja
