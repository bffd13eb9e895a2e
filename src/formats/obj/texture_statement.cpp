#include "formats/obj/texture_statement.hpp"

#include "formats/obj/statements.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace lanewise::formats::obj {
namespace {

constexpr auto word_options =
    std::to_array<std::string_view>({"-blendu", "-blendv", "-cc", "-clamp", "-colorspace", "-imfchan", "-type"});
constexpr auto number_options = std::to_array<std::string_view>({"-bm", "-boost", "-mm", "-o", "-s", "-t", "-texres"});

/// Takes up to three numbers, in place of those of `values`.
Vector3 take_numbers(std::string_view& words, Vector3 values) {
    for (int i = 0; i < 3; ++i) {
        std::string_view after = words;
        const std::optional<float> number = number_in(take_word(after));
        if (!number || !std::isfinite(*number)) break;
        values[i] = *number;
        words = after;
    }
    return values;
}

}  // namespace

TextureStatement read_texture_statement(std::string_view words) {
    TextureStatement statement;
    Vector2 offset(0);
    for (std::string_view word = take_word(words); !word.empty(); word = take_word(words)) {
        if (std::ranges::contains(word_options, word)) {
            if (take_word(words) == "on" && word == "-clamp") {
                statement.texture.sampling.wrap_u = statement.texture.sampling.wrap_v = TextureSampling::Wrap::clamp;
            }
        } else if (std::ranges::contains(number_options, word)) {
            const Vector3 values = take_numbers(words, Vector3(word == "-o" ? 0 : 1));
            if (word == "-o") offset = values;
            if (word == "-s") statement.texture.scale = values;
            if (word == "-bm") statement.bump_scale = values.x;
        } else {
            statement.file = {statement.file.empty() ? word.begin() : statement.file.begin(), word.end()};
        }
    }
    // MTL counts v from the bottom of the image.
    statement.texture.offset = {offset.x, 1 - statement.texture.scale.y - offset.y};
    return statement;
}

}  // namespace lanewise::formats::obj
