#pragma once
// A PNG decoder written from the specification, on zlib alone, to hold libpng's results and our writer's against.

#include "formats/scene/gltf_file.hpp"

#include <zlib.h>

#include <map>

namespace lanewise::test {

class ReferencePng {
public:
    explicit ReferencePng(const std::string& file) {
        for (std::size_t at = 8; at < file.size(); at += 12 + number(file, at, 4)) {
            const std::string body = file.substr(at + 4, 4 + number(file, at, 4));
            REQUIRE(crc32(0, unsigned_bytes(body), body.size()) == number(file, at + 4 + body.size(), 4));
            chunks_[body.substr(0, 4)] += body.substr(4);
        }
        const std::string& header = chunks_.at("IHDR");
        depth_ = number(header, 8, 1);
        colour_type_ = number(header, 9, 1);
        channels_ = std::array{1, 0, 3, 1, 2, 0, 4}.at(colour_type_);
        image = {number(header, 0, 4), number(header, 4, 4), depth_ == 16 ? PixelType::rgba16 : PixelType::rgba8};
        image.pixels.resize(bytes_per_pixel(image.type) * image.width * image.height);

        filtered_.resize(image.pixels.size() + 8 * image.height);
        uLongf size = filtered_.size();
        REQUIRE(uncompress(filtered_.data(), &size, unsigned_bytes(chunks_["IDAT"]), chunks_["IDAT"].size()) == Z_OK);
        const std::vector<Pass> adam7{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                      {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
        for (const Pass& pass : header[12] == 1 ? adam7 : std::vector<Pass>{{0, 0, 1, 1}}) read_pass(pass);
        REQUIRE(position_ == size);
    }

    Image image;

private:
    struct Pass {
        std::uint32_t x, y, step_x, step_y;
    };

    static const Bytef* unsigned_bytes(const std::string& bytes) {
        return reinterpret_cast<const Bytef*>(bytes.data());
    }

    static std::uint32_t number(const std::string& bytes, std::size_t at, std::size_t size) {
        std::uint32_t value = 0;
        for (std::size_t i = 0; i < size; ++i) value = value << 8 | static_cast<std::uint8_t>(bytes.at(at + i));
        return value;
    }

    void read_pass(const Pass& pass) {
        if (pass.x >= image.width) return;
        const std::size_t columns = (image.width - pass.x + pass.step_x - 1) / pass.step_x;
        std::string row((columns * channels_ * depth_ + 7) / 8, '\0');
        for (std::size_t y = pass.y; y < image.height; y += pass.step_y) {
            row = unfiltered_row(row);
            for (std::size_t column = 0; column < columns; ++column) {
                store(y * image.width + pass.x + column * pass.step_x, colour_at(row, column));
            }
        }
    }

    std::string unfiltered_row(const std::string& above) {
        const std::size_t back = (channels_ * depth_ + 7) / 8;
        const int filter = filtered_.at(position_++);
        std::string row = above;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const int a = i < back ? 0 : static_cast<std::uint8_t>(row[i - back]);
            const int b = static_cast<std::uint8_t>(above[i]);
            const int c = i < back ? 0 : static_cast<std::uint8_t>(above[i - back]);
            int paeth = a;
            for (const int other : {b, c}) {
                if (std::abs(a + b - c - other) < std::abs(a + b - c - paeth)) paeth = other;
            }
            row[i] = static_cast<char>(filtered_.at(position_++) + std::array{0, a, b, (a + b) / 2, paeth}.at(filter));
        }
        return row;
    }

    std::array<std::uint32_t, 4> colour_at(const std::string& row, std::size_t column) {
        const std::uint32_t most = (1U << depth_) - 1;
        const std::uint32_t opaque = depth_ == 16 ? 65535 : 255;
        const std::string& transparent = chunks_["tRNS"];
        bool keyed = !transparent.empty() && colour_type_ != 3;
        std::array<std::uint32_t, 4> samples{};
        for (std::size_t channel = 0; channel < channels_; ++channel) {
            const std::size_t bit = (column * channels_ + channel) * depth_;
            samples[channel] = number(row, bit / 8, (depth_ + 7) / 8) >> (-(bit + depth_) % 8) & most;
            keyed = keyed && samples[channel] == number(transparent, 2 * channel, 2);
        }
        if (const std::size_t entry = samples[0]; colour_type_ == 3) {
            const auto part = [&](std::size_t channel) { return number(chunks_["PLTE"], 3 * entry + channel, 1); };
            return {part(0), part(1), part(2), entry < transparent.size() ? number(transparent, entry, 1) : 255};
        }
        const std::uint32_t alpha = channels_ % 2 == 0 ? samples[channels_ - 1] : keyed ? 0 : opaque;
        const std::uint32_t grey = samples[0] * (opaque / most);
        return channels_ <= 2 ? std::array{grey, grey, grey, alpha}
                              : std::array{samples[0], samples[1], samples[2], alpha};
    }

    void store(std::size_t pixel, const std::array<std::uint32_t, 4>& colour) {
        const std::size_t size = bytes_per_pixel(image.type) / 4;
        for (std::size_t i = 0; i < 4; ++i) std::memcpy(&image.pixels[(4 * pixel + i) * size], &colour[i], size);
    }

    std::map<std::string, std::string> chunks_;
    std::size_t depth_ = 0;
    std::size_t colour_type_ = 0;
    std::size_t channels_ = 0;
    std::vector<Bytef> filtered_;
    std::size_t position_ = 0;
};

inline bool same_image(const Image& a, const Image& b) {
    return a.width == b.width && a.height == b.height && a.type == b.type && a.pixels == b.pixels;
}

}  // namespace lanewise::test
