#pragma once
// Writes inline PTX at compile time, for instructions whose text depends on template arguments.

#include <lanewise/ptx.hpp>

#include <cstddef>
#include <cstdint>

namespace lanewise::detail {

template <std::size_t Capacity = 192>
class PtxWriter {
public:
    consteval PtxWriter() : code_() {}

    consteval PtxWriter& operator<<(const char* words) {
        while (*words != '\0') code_.text[size_++] = *words++;
        return *this;
    }
    consteval PtxWriter& operator<<(std::uint32_t number) {
        if (number >= 10) *this << number / 10;
        code_.text[size_++] = static_cast<char>('0' + number % 10);
        return *this;
    }

    /// The next operand's name.
    consteval PtxWriter& operand() { return *this << "%" << operands_++; }
    /// The next `count` operands, in braces.
    consteval PtxWriter& operands(std::uint32_t count) {
        for (std::uint32_t i = 0; i < count; ++i) (*this << (i == 0 ? "{" : ",")).operand();
        return *this << "}";
    }

    [[nodiscard]] consteval PtxText<Capacity> code() const { return code_; }

private:
    PtxText<Capacity> code_;
    std::size_t size_ = 0;
    std::uint32_t operands_ = 0;
};

/// `before`, a number, and `after`.
consteval auto ptx_with_number(const char* before, std::uint32_t number, const char* after) {
    return (PtxWriter<96>() << before << number << after).code();
}

}  // namespace lanewise::detail
