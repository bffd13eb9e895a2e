#pragma once
// Decodes accessors into a scene's arrays. Invariant: an array is paid for, finite, and made once however often it is
// asked for.

#include "formats/gltf/buffers.hpp"
#include "formats/gltf/elements.hpp"

#include <any>
#include <map>

namespace lanewise::formats::gltf {

/// What the accessor is for.
struct Usage {
    std::uint8_t width = 0;              ///< Components in an element. Absent: as many as the array's type holds.
    bool fractions = false;              ///< Integers are normalised, even where the file forgot to say so.
    std::optional<float> missing_alpha;  ///< With this, three components do for four.

    auto operator<=>(const Usage&) const = default;
};

using JointIndices = std::array<std::uint16_t, 4>;

class Accessors {
public:
    static Result<Accessors> open(const Json& root, Buffers& buffers, Budget& budget);

    /// `reference` is an index into `accessors`. T is float, a vector, Matrix4, JointIndices or, for indices,
    /// std::uint32_t; an array of floats takes wider elements end to end. `decompressed` stands in for the accessor's
    /// buffer view and count.
    template <class T>
    Result<SharedArray<T>> read(const Json& reference, Usage usage = {}, const Elements* decompressed = nullptr);

private:
    struct Key {
        std::uint32_t accessor;
        std::size_t element_bytes;
        bool integers;
        Usage usage;
        const Elements* decompressed;

        auto operator<=>(const Key&) const = default;
    };

    /// Values that replace those at some indices.
    struct Sparse {
        std::vector<std::uint32_t> indices;
        Elements values;
    };

    Accessors(Buffers& buffers, Budget& budget) : buffers_(&buffers), budget_(&budget) {}
    /// Points `elements` at the bytes that an object's `bufferView` and `byteOffset` name.
    Result<Elements> locate(const Json& object, Elements elements);
    /// With no buffer view, its data is null.
    Result<Elements> describe(const Json& accessor, const Elements* decompressed);
    Result<Sparse> read_sparse(const Json& sparse, const Elements& dense);
    template <class Scalar>
    Result<void> fill(const Json& accessor, const Elements& elements, std::span<Scalar> to, std::size_t width);

    Buffers* buffers_;
    Budget* budget_;
    std::vector<Json> objects_;
    std::map<Key, std::any> arrays_;
};

}  // namespace lanewise::formats::gltf
