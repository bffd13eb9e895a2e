// Samples a clip, by the formulas in appendix C of the glTF specification.

#include <lanewise/scene.hpp>

#include "message/message.hpp"

#include <algorithm>
#include <array>

namespace lanewise {
namespace {

/// Where a time falls among a channel's keys.
struct KeyInterval {
    std::size_t key = 0;  ///< The last that is not after the time, or else the first.
    float fraction = 0;   ///< Of the way to the next. It is 0 if there is none.
    float seconds = 0;    ///< From this key to the next.
};

KeyInterval locate_key(std::span<const float> times, float time) {
    if (time < times.front()) return {};
    if (time >= times.back()) return {times.size() - 1};
    const std::size_t key = std::ranges::upper_bound(times.subspan(1, times.size() - 2), time) - times.begin() - 1;
    const float seconds = times[key + 1] - times[key];
    return {key, (time - times[key]) / seconds, seconds};
}

[[gnu::always_inline]] inline void interpolate(const Channel& channel, const KeyInterval& at, std::span<float> value) {
    const std::size_t width = value.size();
    const bool cubic = channel.interpolation == Channel::Interpolation::cubic_spline;
    const float* from = channel.values.data() + (cubic ? 3 * at.key + 1 : at.key) * width;
    const float t = at.fraction;
    if (t == 0 || channel.interpolation == Channel::Interpolation::step) {
        std::copy_n(from, width, value.begin());
    } else if (!cubic) {
        for (std::size_t i = 0; i < width; ++i) value[i] = (1 - t) * from[i] + t * from[width + i];
    } else {
        const float to_share = t * t * (3 - 2 * t);
        const float out_share = at.seconds * t * (t - 1) * (t - 1);
        const float in_share = at.seconds * t * t * (t - 1);
        for (std::size_t i = 0; i < width; ++i) {
            value[i] = (1 - to_share) * from[i] + out_share * from[width + i] + in_share * from[2 * width + i] +
                       to_share * from[3 * width + i];
        }
    }
}

Vector3 sample_vector(const Channel& channel, const KeyInterval& at) {
    std::array<float, 3> value;
    interpolate(channel, at, value);
    return {value[0], value[1], value[2]};
}

Vector4 four_at(const float* values) { return {values[0], values[1], values[2], values[3]}; }

/// Along the shorter arc. The result is not of unit length.
Vector4 spherical_mix(Vector4 from, Vector4 to, float t) {
    const float cosine = glm::dot(from, to);
    const float sign = cosine < 0 ? -1 : 1;
    // Between keys this close, the chord strays from the arc by about a millionth of a radian.
    if (cosine * sign > 0.9995F) return from * (1 - t) + to * (sign * t);
    const float angle = std::acos(cosine * sign);
    return from * std::sin((1 - t) * angle) + to * (sign * std::sin(t * angle));
}

Quaternion sample_rotation(const Channel& channel, const KeyInterval& at) {
    Vector4 value;
    if (channel.interpolation == Channel::Interpolation::linear && at.fraction != 0) {
        const float* from = channel.values.data() + 4 * at.key;
        value = spherical_mix(four_at(from), four_at(from + 4), at.fraction);
    } else {
        std::array<float, 4> parts;
        interpolate(channel, at, parts);
        value = four_at(parts.data());
    }
    // A spline from q to -q passes through zero, where the key's own value is the only rotation that fits.
    if (glm::dot(value, value) < 1e-12F) {
        std::array<float, 4> parts;
        interpolate(channel, {at.key}, parts);
        value = four_at(parts.data());
    }
    return glm::normalize(Quaternion::wxyz(value.w, value.x, value.y, value.z));
}

constexpr std::size_t prefetch_distance = 16;

/// Each channel's values lie apart, and a large clip does not stay in the cache. `key` is a guess.
void prefetch_key(const Channel& channel, std::size_t key) {
    const std::size_t width = channel.property == Channel::Property::rotation ? 4 : 3;
    if ((key + 2) * width > channel.values.size()) return;
    __builtin_prefetch(channel.values.data() + key * width);
    __builtin_prefetch(channel.values.data() + (key + 2) * width - 1);
}

}  // namespace

Result<void> Pose::apply(std::uint32_t clip, float seconds) {
    if (clip >= scene_->clips.size()) {
        return failure(ErrorKind::invalid_argument, "there is no clip {}: the scene has {}", clip,
                       scene_->clips.size());
    }
    // Looping a clip of one key, with a duration of 0, gives this.
    if (std::isnan(seconds)) seconds = 0;
    const float* located = nullptr;
    KeyInterval at;
    const std::span<const Channel> channels = scene_->clips[clip].channels;
    for (std::size_t index = 0; index < channels.size(); ++index) {
        const Channel& channel = channels[index];
        // Channels mostly share their times.
        if (channel.times.data() != located) at = locate_key(channel.times, seconds);
        located = channel.times.data();
        if (index + prefetch_distance < channels.size()) prefetch_key(channels[index + prefetch_distance], at.key);
        Transform& transform = transforms_[channel.node];
        switch (channel.property) {
            case Channel::Property::translation: transform.translation = sample_vector(channel, at); break;
            case Channel::Property::rotation: transform.rotation = sample_rotation(channel, at); break;
            case Channel::Property::scale: transform.scale = sample_vector(channel, at); break;
            case Channel::Property::weights:
                interpolate(channel, at,
                            {weights_.data() + weight_starts_[channel.node], weights(channel.node).size()});
                break;
        }
    }
    return {};
}

}  // namespace lanewise
