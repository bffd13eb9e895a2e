#include "formats/gltf/accessors.hpp"

#include "formats/gltf/fields.hpp"
#include "formats/scene/large_vector.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <bit>

namespace lanewise::formats::gltf {
namespace {

template <class T>
using ScalarOf = std::conditional_t<std::is_same_v<T, std::uint32_t>, std::uint32_t,
                                    std::conditional_t<std::is_same_v<T, JointIndices>, std::uint16_t, float>>;

Result<Component> component_of(const Json& object) {
    const Json member = LW_TRY(object.at("componentType"));
    const auto code = LW_TRY(member.as<std::uint32_t>());
    if (code > 0xFFFF || size_of(static_cast<Component>(code)) == 0) {
        return member.mismatch("5120, 5121, 5122, 5123, 5125 or 5126");
    }
    return static_cast<Component>(code);
}

Result<std::size_t> width_of(const Json& accessor) {
    constexpr std::array<std::size_t, 5> widths{1, 2, 3, 4, 16};
    const Json type = LW_TRY(accessor.at("type"));
    return widths[LW_TRY(as_choice(type, {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"}))];
}

bool is_unsigned(Component component) {
    return component == Component::u8 || component == Component::u16 || component == Component::u32;
}

template <class Scalar>
Result<void> check_type(const Json& reference, const Elements& elements, std::size_t width, const Usage& usage) {
    if (elements.width != width && !(usage.missing_alpha && elements.width == 3)) {
        return failure(ErrorKind::bad_data, "{}, an accessor of {} components to an element, but it needs {}",
                       reference.statement(), elements.width, width);
    }
    if (std::is_integral_v<Scalar> &&
        !(is_unsigned(elements.component) && size_of(elements.component) <= sizeof(Scalar))) {
        return failure(ErrorKind::bad_data,
                       "{}, an accessor of component type {}, but it needs unsigned integers of up to {} bits",
                       reference.statement(), std::to_underlying(elements.component), 8 * sizeof(Scalar));
    }
    return {};
}

Result<void> check_finite(const Json& reference, std::span<const float> values, std::size_t width) {
    // Two passes, since one that never leaves early is vectorised.
    std::uint32_t largest = 0;
    for (const float value : values) largest = std::max(largest, std::bit_cast<std::uint32_t>(value) << 1);
    if (largest < 0xFF00'0000) return {};
    const auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
    return failure(ErrorKind::bad_data, "{}, an accessor whose element {} holds {}", reference.statement(),
                   (bad - values.begin()) / width, std::isnan(*bad) ? "a NaN" : "an infinity");
}

}  // namespace

Result<Accessors> Accessors::open(const Json& root, Buffers& buffers, Budget& budget) {
    Accessors accessors(buffers, budget);
    accessors.objects_ = LW_TRY(objects_at(root, "accessors"));
    // Too much in all is refused now, not after decoding what fits. Other faults matter only in one that is used.
    Budget trial = budget;
    for (const Json& accessor : accessors.objects_) {
        const std::uint32_t count = accessor.get<std::uint32_t>("count").value_or(0);
        LW_TRY(trial.spend(count, width_of(accessor).value_or(0) * sizeof(float), accessor));
    }
    return accessors;
}

Result<Elements> Accessors::locate(const Json& object, Elements elements) {
    const Json reference = LW_TRY(object.at("bufferView"));
    const BufferView view = LW_TRY(buffers_->view(reference));
    const auto offset = LW_TRY(object.get_or<std::uint64_t>("byteOffset", 0));
    const std::size_t size = elements.element_bytes();
    elements.stride = view.stride != 0 ? view.stride : size;
    if (elements.stride < size) {
        return failure(ErrorKind::bad_data, "{} has elements of {} bytes, but its buffer view has a stride of {}",
                       object.place(), size, view.stride);
    }
    const std::uint64_t needed = elements.count == 0 ? 0 : (elements.count - 1) * elements.stride + size;
    if (offset > view.bytes.size() || needed > view.bytes.size() - offset) {
        return failure(ErrorKind::bad_data,
                       "{} has a count of {}, which takes {} bytes from offset {}, but bufferViews[{}] has {}",
                       object.place(), elements.count, needed, offset, *reference.as<std::uint32_t>(),
                       view.bytes.size());
    }
    elements.data = view.bytes.data() + offset;
    return elements;
}

Result<Elements> Accessors::describe(const Json& accessor, const Elements* decompressed) {
    Elements elements{.count = LW_TRY(accessor.get<std::uint32_t>("count")),
                      .component = LW_TRY(component_of(accessor)),
                      .width = LW_TRY(width_of(accessor))};
    if (decompressed != nullptr) elements = *decompressed;
    LW_TRY(read_field(accessor, "normalized", elements.normalized));
    return decompressed == nullptr && accessor.find("bufferView") ? locate(accessor, elements) : elements;
}

Result<Accessors::Sparse> Accessors::read_sparse(const Json& sparse, const Elements& dense) {
    const Json count = LW_TRY(sparse.at("count"));
    Elements values = dense;
    values.count = LW_TRY(count.as<std::uint32_t>());
    if (values.count > dense.count) return count.mismatch(text("at most the accessor's count, {}", dense.count));
    const Json stored = LW_TRY(sparse.at("indices"));
    const Component component = LW_TRY(component_of(stored));
    if (!is_unsigned(component)) return LW_TRY(stored.at("componentType")).mismatch("5121, 5123 or 5125");
    const Elements indices = LW_TRY(locate(stored, {.count = values.count, .component = component}));

    Sparse result{.values = LW_TRY(locate(LW_TRY(sparse.at("values")), values))};
    result.indices.resize(indices.count);
    convert_elements(indices, result.indices.data(), 1);
    for (const std::uint32_t index : result.indices) {
        if (index >= dense.count) {
            return failure(ErrorKind::bad_data, "{} holds {}, which is out of range: the accessor's count is {}",
                           stored.place(), index, dense.count);
        }
    }
    return result;
}

template <class Scalar>
Result<void> Accessors::fill(const Json& accessor, const Elements& elements, std::span<Scalar> to, std::size_t width) {
    if (elements.data != nullptr) convert_elements(elements, to.data(), width);
    const std::optional<Json> member = accessor.find("sparse");
    if (!member) return {};
    auto [indices, value] = LW_TRY(read_sparse(*member, elements));
    value.count = 1;
    for (const std::uint32_t index : indices) {
        convert_elements(value, &to[index * width], width);
        value.data += value.stride;
    }
    return {};
}

template <class T>
Result<SharedArray<T>> Accessors::read(const Json& reference, Usage usage, const Elements* decompressed) {
    using Scalar = ScalarOf<T>;
    constexpr std::size_t scalars = sizeof(T) / sizeof(Scalar);  // NOLINT(bugprone-sizeof-expression)
    const std::uint32_t index = LW_TRY(as_index(reference, objects_.size(), "accessors"));
    std::any& known = arrays_[{index, sizeof(T), std::is_integral_v<Scalar>, usage, decompressed}];
    if (const auto* array = std::any_cast<SharedArray<T>>(&known)) return *array;

    const Json& accessor = objects_[index];
    Elements elements = LW_TRY(describe(accessor, decompressed));
    elements.normalized |= usage.fractions;
    const std::size_t width = usage.width != 0 ? usage.width : scalars;
    LW_TRY(check_type<Scalar>(reference, elements, width, usage));
    LW_TRY(budget_->spend(elements.count, width * sizeof(Scalar), accessor));

    std::vector<T> array = large_vector<T>(elements.count * width / scalars);
    const std::span<Scalar> values(reinterpret_cast<Scalar*>(array.data()), elements.count * width);
    LW_TRY(fill(accessor, elements, values, width));
    if constexpr (std::is_floating_point_v<Scalar>) {
        if (elements.width < width) {
            for (std::size_t alpha = 3; alpha < values.size(); alpha += 4) values[alpha] = *usage.missing_alpha;
        }
        LW_TRY(check_finite(reference, values, width));
    }
    return known.emplace<SharedArray<T>>(std::move(array));
}

template Result<SharedArray<float>> Accessors::read(const Json&, Usage, const Elements*);
template Result<SharedArray<Vector2>> Accessors::read(const Json&, Usage, const Elements*);
template Result<SharedArray<Vector3>> Accessors::read(const Json&, Usage, const Elements*);
template Result<SharedArray<Vector4>> Accessors::read(const Json&, Usage, const Elements*);
template Result<SharedArray<Matrix4>> Accessors::read(const Json&, Usage, const Elements*);
template Result<SharedArray<JointIndices>> Accessors::read(const Json&, Usage, const Elements*);
template Result<SharedArray<std::uint32_t>> Accessors::read(const Json&, Usage, const Elements*);

}  // namespace lanewise::formats::gltf
