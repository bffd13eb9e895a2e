#pragma once
// A kernel with a table of its parameters, for a host that knows its arguments' types only at run time: Python.

#include <lanewise/detail/arrangements.hpp>
#include <lanewise/detail/launch.hpp>
#include <lanewise/kernel.hpp>
#include <lanewise/numeric.hpp>

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <tuple>

namespace lanewise::detail {

/// In the order of DType.
using NumberTypes =
    std::tuple<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t,
               std::uint64_t, half, bfloat16, float, double, std::complex<float>>;

enum class DType : std::uint8_t {
    boolean,
    int8,
    uint8,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    float16,
    bfloat16,
    float32,
    float64,
    complex64,
    other,  ///< Any struct.
};

template <class T>
consteval DType find_dtype() {
    if constexpr (std::is_enum_v<T>) {
        return find_dtype<std::underlying_type_t<T>>();
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8) {
        return static_cast<DType>(1 + 2 * std::countr_zero(sizeof(T)) + std::is_unsigned_v<T>);
    } else {
        return []<class... Types>(std::tuple<Types...>*) {
            constexpr std::array matches{std::is_same_v<T, Types>...};
            return static_cast<DType>(std::ranges::find(matches, true) - matches.begin());
        }(static_cast<NumberTypes*>(nullptr));
    }
}
template <class T>
inline constexpr DType dtype_of = find_dtype<T>();

struct DescribedParameter {
    DType type;
    bool is_array;
    Access access;
    std::uint32_t rank;              ///< Of an array with a shape, whose extents and strides follow its slot. Else 0.
    std::uint32_t bytes, alignment;  ///< Of the value, or of an element.
    std::uint32_t offset;            ///< In the argument block.
};

struct DescribedKernel {
    const KernelInfo* info;    ///< Null where the name is a template's.
    std::uint32_t group_size;  ///< 0 for a launch over indices or points.
    std::uint32_t rank;        ///< Of a launch over points, whose divisors lie at `grid_offset`. Else 0.
    std::uint32_t grid_offset, block_bytes;
    std::uint32_t parameter_count;
    const DescribedParameter* parameters;
};

/// These stand for buffers in a Launcher that is never launched.
template <class T>
struct FlatStandIn {
    using value_type = T;
    static constexpr std::uint32_t rank = 0;
    friend Region region_of(const FlatStandIn& /*array*/) { return {}; }
};
template <class T, std::size_t Rank>
struct ShapedStandIn {
    using value_type = T;
    using Arrangement = Shaped<T, Rank>;
    static constexpr std::uint32_t rank = Rank;
    [[nodiscard]] Arrangement arrangement() const { return {}; }
    friend Region region_of(const ShapedStandIn& /*array*/) { return {}; }
};

template <class Thread>
struct ShapeFor {
    static_assert(sizeof(Thread) == 0, "a kernel's first parameter is an Index, a Group<N> or a Point<Rank>");
};
template <>
struct ShapeFor<Index> {
    using Type = std::uint64_t;
    static constexpr std::size_t rank = 0;
};
template <std::uint32_t N>
struct ShapeFor<Group<N>> : ShapeFor<Index> {
    using Type = Groups<N>;
};
template <std::size_t Rank>
struct ShapeFor<Point<Rank>> {
    using Type = Extent<Rank>;
    static constexpr std::size_t rank = Rank;
};

/// What a launch of that rank would pass for a parameter.
template <class Parameter, std::size_t Rank>
struct ArgumentFor : std::type_identity<Parameter> {
    static_assert(!std::is_pointer_v<Parameter>,
                  "a kernel takes an array as a Slice, a View or a Disjoint, not a pointer");
};
template <class T, std::size_t Rank>
struct ArgumentFor<Slice<T>, Rank> : std::type_identity<FlatStandIn<std::remove_const_t<T>>> {};
template <class T, std::size_t Own, std::size_t Rank>
struct ArgumentFor<View<T, Own>, Rank> : std::type_identity<ShapedStandIn<std::remove_const_t<T>, Own>> {};
template <class T, std::size_t Rank>
struct ArgumentFor<Disjoint<T>, Rank> : std::conditional<Rank == 0, FlatStandIn<T>, ShapedStandIn<T, Rank>> {
    static_assert(!is_part<T>, "Python passes no chunks or tiles; take a Slice or a View");
};

template <class Launch, std::size_t Position, class Argument>
consteval DescribedParameter describe_parameter() {
    constexpr std::uint32_t offset = Launch::layout.offsets[Position + 1];
    if constexpr (DeviceMemory<Argument>) {
        using T = Argument::value_type;
        return {dtype_of<T>, true,  Launch::template Field<Position, Argument>::access, Argument::rank, sizeof(T),
                alignof(T),  offset};
    } else {
        return {dtype_of<Argument>, false, Access::read, 0, sizeof(Argument), alignof(Argument), offset};
    }
}

template <auto Function, class Shape, class... Arguments, std::size_t... Positions>
DescribedKernel describe_launch(std::index_sequence<Positions...> positions) {
    using Launch = Launcher<typename Shape::Type, FunctionKernel<Function>, decltype(positions), Arguments...>;
    static constexpr std::array<DescribedParameter, sizeof...(Arguments)> parameters{
        describe_parameter<Launch, Positions, Arguments>()...};
    return {Launch::compiled(),   Launch::group_size, Shape::rank,      Launch::grid_offset,
            Launch::layout.bytes, parameters.size(),  parameters.data()};
}

template <auto Function>
DescribedKernel describe_kernel() {
    return []<class Result, class Thread, class... Parameters>(Result (*)(Thread, Parameters...)) {
        using Shape = ShapeFor<std::remove_cvref_t<Thread>>;
        return describe_launch<Function, Shape,
                               typename ArgumentFor<std::remove_cvref_t<Parameters>, Shape::rank>::type...>(
            std::index_sequence_for<Parameters...>{});
    }(Function);
}

struct FunctionFinder {
    static constexpr auto address_of(auto* function) { return function; }
};

/// `Named::instance<Types...>()` is a function template's instance. It is given the first list that it takes.
template <class Named, class... First, class... Lists>
DescribedKernel describe_template(std::tuple<First...>* /*first*/, Lists*... others) {
    if constexpr (requires { Named::template instance<First...>(); }) {
        return describe_kernel<Named::template instance<First...>()>();
    } else if constexpr (sizeof...(Lists) != 0) {
        return describe_template<Named>(others...);
    } else {
        static_assert(sizeof(Named) == 0,
                      "the arrays' element types do not fill this template's parameters; "
                      "name them, as in kernel[\"float\", 4]");
    }
}

}  // namespace lanewise::detail
