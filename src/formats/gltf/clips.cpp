// Animations.

#include "formats/gltf/document.hpp"
#include "formats/scene/structure.hpp"

#include <algorithm>
#include <set>

namespace lanewise::formats::gltf {
namespace {

/// Any shear is lost.
Transform decomposed(const Matrix4& matrix) {
    Transform transform{.translation = Vector3(matrix[3])};
    Matrix3 axes(1);
    for (int axis = 0; axis < 3; ++axis) {
        const Vector3 column(matrix[axis]);
        transform.scale[axis] = glm::length(column) * (axis == 0 && mirrors(matrix) ? -1.F : 1.F);
        if (transform.scale[axis] != 0) axes[axis] = column / transform.scale[axis];
    }
    transform.rotation = glm::normalize(glm::quat_cast(axes));
    return transform;
}

/// A sampler's members, found once however many channels use it.
struct KeySource {
    Json input;
    Json output;
    Channel::Interpolation interpolation = Channel::Interpolation::linear;
};

Result<KeySource> read_key_source(const Json& sampler) {
    KeySource source{LW_TRY(sampler.at("input")), LW_TRY(sampler.at("output"))};
    if (const std::optional<Json> name = sampler.find("interpolation")) {
        source.interpolation =
            static_cast<Channel::Interpolation>(LW_TRY(as_choice(*name, {"STEP", "LINEAR", "CUBICSPLINE"})));
    }
    return source;
}

class ClipReader {
public:
    explicit ClipReader(Document& document) : document_(document) {}

    Result<Clip> read_clip(const Json& object) {
        std::vector<KeySource> sources;
        LW_TRY(document_.read_list(object, "samplers", sources, read_key_source));
        Clip clip;
        LW_TRY(document_.read_list(object, "channels", clip.channels,
                                   [&](const Json& channel) { return read_channel(channel, sources); }));
        std::erase_if(clip.channels, [](const Channel& channel) { return channel.times.empty(); });
        for (const Channel& channel : clip.channels) {
            clip.duration = std::max(clip.duration, channel.times[channel.times.size() - 1]);
            // glTF forbids a matrix on an animated node, but exporters write one.
            SceneNode& node = document_.scene.nodes[channel.node];
            if (node.matrix && channel.property != Channel::Property::weights) {
                node.transform = decomposed(*std::exchange(node.matrix, std::nullopt));
            }
        }
        return clip;
    }

private:
    /// One that moves nothing has no keys.
    Result<Channel> read_channel(const Json& object, std::span<const KeySource> sources) {
        const Json target = LW_TRY(object.at("target"));
        const auto node = LW_TRY(index_at(target, "node", document_.scene.nodes.size(), "nodes"));
        if (!node) return Channel{};  // It is an extension's.
        const Json path = LW_TRY(target.at("path"));
        const KeySource& source = sources[LW_TRY(as_index(LW_TRY(object.at("sampler")), sources.size(), "samplers"))];
        const std::size_t property = LW_TRY(as_choice(path, {"translation", "rotation", "scale", "weights"}));
        Channel channel{*node, static_cast<Channel::Property>(property), source.interpolation};
        const std::size_t width = channel_width(document_.scene, channel);
        if (width == 0) {
            document_.builder.warn(
                text("{} weighs morph targets that its node lacks, and is left out", object.place()));
            return Channel{};
        }

        channel.times = LW_TRY(read_times(source.input));
        const bool weights = channel.property == Channel::Property::weights;
        const Usage usage{.width = static_cast<std::uint8_t>(weights ? 1 : width),
                          .fractions = weights || channel.property == Channel::Property::rotation};
        channel.values = LW_TRY(document_.accessors.read<float>(source.output, usage));
        const std::size_t entries = channel.interpolation == Channel::Interpolation::cubic_spline ? 3 : 1;
        if (channel.values.size() != channel.times.size() * entries * width) {
            return failure(ErrorKind::bad_data, "{}, an accessor of {} elements, but {} keys need {}",
                           source.output.statement(), channel.values.size() / usage.width, channel.times.size(),
                           channel.times.size() * entries * width / usage.width);
        }
        // Channels that share a sampler are few bytes each, and every frame visits them all.
        LW_TRY(document_.builder.budget.spend(width, sizeof(float), object));
        return channel;
    }

    Result<SharedArray<float>> read_times(const Json& reference) {
        SharedArray<float> times = LW_TRY(document_.accessors.read<float>(reference));
        if (!checked_times_.insert(times.data()).second) return times;
        const float* fall = std::ranges::is_sorted_until(times);
        if (fall == times.end()) return times;
        return failure(ErrorKind::bad_data, "{}, an accessor of times that fall from {} to {} at key {}",
                       reference.statement(), fall[-1], fall[0], fall - times.begin());
    }

    Document& document_;
    std::set<const float*> checked_times_;
};

}  // namespace

Result<void> read_clips(Document& document) {
    ClipReader reader(document);
    return document.read_list(document.root, "animations", document.scene.clips,
                              [&](const Json& object) { return reader.read_clip(object); });
}

}  // namespace lanewise::formats::gltf
