#pragma once
// A counter-based random generator, for kernels and for host code.

#include <lanewise/detail/algo/distributions.hpp>
#include <lanewise/target.hpp>
#include <lanewise/vec.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise::algo {

/// Philox4x32-10. A seed names 2^64 independent subsequences, each of 2^64 words, and any word is had in constant
/// time. It is a standard uniform random bit generator, and not fit for cryptography.
///
///     Philox random(seed, index);  // one subsequence for each thread
///     const float x = random.uniform();
class Philox {
public:
    using result_type = std::uint32_t;
    using Block = Vec<std::uint32_t, 4>;

    /// `offset` counts the words to skip.
    constexpr explicit Philox(std::uint64_t seed = 0, std::uint64_t subsequence = 0, std::uint64_t offset = 0)
        : seed_(seed), subsequence_(subsequence), offset_(offset) {}

    [[nodiscard]] constexpr std::uint64_t seed() const { return seed_; }
    [[nodiscard]] constexpr std::uint64_t subsequence() const { return subsequence_; }
    /// The number of the next word.
    [[nodiscard]] constexpr std::uint64_t offset() const { return offset_; }

    /// Words `4 * index` to `4 * index + 3` of the subsequence, whatever the offset. The cipher's key is the seed, and
    /// its counter is `index` and then the subsequence, each with its low word first.
    [[nodiscard]] constexpr Block block(std::uint64_t index) const {
        Block words{low(index), high(index), low(subsequence_), high(subsequence_)};
        LW_UNROLL
        for (std::uint32_t round = 0; round < 10; ++round) {
            const std::uint64_t first = std::uint64_t{0xD251'1F53} * words[0];
            const std::uint64_t second = std::uint64_t{0xCD9E'8D57} * words[2];
            words = {high(second) ^ words[1] ^ (low(seed_) + round * 0x9E37'79B9U), low(second),
                     high(first) ^ words[3] ^ (high(seed_) + round * 0xBB67'AE85U), low(first)};
        }
        return words;
    }

    /// What `normal` gives at the offsets `4 * index` to `4 * index + 3`. They are made from block `2^63 + index`,
    /// which no offset reaches, so that they are independent of every other draw.
    [[nodiscard]] Vec<float, 4> normals(std::uint64_t index) const {
        const Block words = block(index | std::uint64_t{1} << 63);
        const detail::CirclePoint first = detail::normal_pair(words[0], words[1]);
        const detail::CirclePoint second = detail::normal_pair(words[2], words[3]);
        return {first.cosine, first.sine, second.cosine, second.sine};
    }

    /// 32 random bits. Takes one word.
    constexpr std::uint32_t operator()() {
        if (!has_words_) words_ = block(offset_ / 4);
        has_words_ = true;
        return take_from(words_);
    }

    /// A multiple of 2^-24 from 0 up to, but not including, 1. Takes one word.
    constexpr float uniform() { return detail::unit_uniform((*this)()); }

    /// A standard normal number. Takes one word.
    float normal() {
        if (!has_normals_) normals_ = normals(offset_ / 4);
        has_normals_ = true;
        return take_from(normals_);
    }

    /// An integer from `least` to `most`, both included. Takes two words for 32 bits and four for 64, after skipping
    /// to a multiple of that many.
    template <detail::RandomInteger T>
    constexpr T integer(T least, std::type_identity_t<T> most) {
        using Unsigned = std::make_unsigned_t<T>;
        discard(-offset_ % (sizeof(T) / 2));
        const auto low_digit = digit<Unsigned>();
        const auto high_digit = digit<Unsigned>();
        const auto first = static_cast<Unsigned>(least);
        return static_cast<T>(first +
                              detail::scale_fraction(low_digit, high_digit, static_cast<Unsigned>(most) - first));
    }

    constexpr void discard(std::uint64_t words) {
        if (words >= 4 - offset_ % 4) has_words_ = has_normals_ = false;
        offset_ += words;
    }

    static constexpr std::uint32_t min() { return 0; }
    static constexpr std::uint32_t max() { return UINT32_MAX; }

    friend constexpr bool operator==(const Philox& a, const Philox& b) {
        return a.seed_ == b.seed_ && a.subsequence_ == b.subsequence_ && a.offset_ == b.offset_;
    }

private:
    static constexpr std::uint32_t low(std::uint64_t wide) { return static_cast<std::uint32_t>(wide); }
    static constexpr std::uint32_t high(std::uint64_t wide) { return static_cast<std::uint32_t>(wide >> 32); }

    /// Chooses among values, as an index known only at run time would move the generator out of registers.
    template <class T>
    constexpr T take_from(Vec<T, 4> block) {
        const auto [first, second, third, fourth] = block.values;
        const bool is_odd = (offset_ & 1) != 0;
        const T early = is_odd ? +second : +first;
        const T late = is_odd ? +fourth : +third;
        const bool is_late = (offset_ & 2) != 0;
        discard(1);
        return is_late ? +late : +early;
    }

    template <class Unsigned>
    constexpr Unsigned digit() {
        const std::uint32_t first = (*this)();
        if constexpr (sizeof(Unsigned) == 4) {
            return first;
        } else {
            return detail::join_words(first, (*this)());
        }
    }

    Block words_{};
    Vec<float, 4> normals_{};
    std::uint64_t seed_;
    std::uint64_t subsequence_;
    std::uint64_t offset_;
    /// Whether each of the first two is that of the block which holds `offset_`.
    bool has_words_ = false;
    bool has_normals_ = false;
};

}  // namespace lanewise::algo
