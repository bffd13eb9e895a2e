#include "runtime/cuda/raw/ptx_text.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace lanewise::cuda {
namespace {

bool is_in_word(char letter) {
    return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           letter == '_' || letter == '$' || letter == '%';
}

/// PowerShell's `>` writes UTF-16.
std::string narrow(std::string_view bytes) {
    const bool is_big_endian = bytes.starts_with("\xFE\xFF");
    if (!is_big_endian && !bytes.starts_with("\xFF\xFE")) return std::string(bytes);
    std::string letters;
    for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
        letters += bytes[is_big_endian ? at : at + 1] == 0 ? bytes[is_big_endian ? at + 1 : at] : ' ';
    }
    return letters;
}

}  // namespace

std::string to_plain_text(std::string_view bytes) {
    std::string letters = narrow(bytes);
    // NVRTC counts the closing zero, and DOS's tools add a Ctrl-Z.
    letters.erase(letters.find_last_not_of(std::string_view("\0\x1A", 2)) + 1);
    std::size_t length = 0;
    for (std::size_t at = 0; at < letters.size(); ++at) {
        const char letter = letters[at];
        if (letter == '\r' && letters[at + 1] == '\n') continue;
        letters[length++] = letter == '\r' ? '\n' : static_cast<unsigned char>(letter) > 0x7F ? ' ' : letter;
    }
    letters.resize(length);
    return letters;
}

std::string_view PtxTokens::advance(std::size_t length) {
    const std::string_view passed = rest_.substr(0, length);
    rest_.remove_prefix(passed.size());
    line_ += std::ranges::count(passed, '\n');
    return passed;
}

void PtxTokens::skip_blanks() {
    for (;;) {
        advance(rest_.find_first_not_of(" \t\n\f\v"));
        if (rest_.starts_with("//") || rest_.starts_with('#')) {
            advance(rest_.find('\n'));
        } else if (rest_.starts_with("/*")) {
            advance(rest_.find("*/", 2));
            advance(2);
        } else {
            return;
        }
    }
}

std::string_view PtxTokens::take() {
    skip_blanks();
    std::size_t length = 1;
    if (rest_.starts_with('"')) {
        length = std::min(rest_.find_first_of("\"\n", 1), rest_.size()) + 1;
    } else if (!rest_.empty() && (rest_.front() == '.' || is_in_word(rest_.front()))) {
        while (length < rest_.size() && is_in_word(rest_[length])) ++length;
    }
    return std::exchange(next_, advance(length));
}

bool PtxTokens::take_if(std::string_view token) {
    if (next_ != token) return false;
    take();
    return true;
}

std::optional<std::uint32_t> PtxTokens::take_number() {
    std::string_view digits = next_;
    if (digits.ends_with('U')) digits.remove_suffix(1);
    int base = digits.starts_with('0') ? 8 : 10;
    if (base == 8 && digits.size() > 2 && std::string_view("xXbB").contains(digits[1])) {
        base = digits[1] == 'x' || digits[1] == 'X' ? 16 : 2;
        digits.remove_prefix(2);
    }
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
    take();
    return number;
}

}  // namespace lanewise::cuda
