#include "native/kernels/elementwise.hpp"

#include <lanewise/algo/transform.hpp>

#include "native/kernels/arithmetic.hpp"

#include <algorithm>

namespace lanewise::python {
namespace {

/// Indices wrap at 2^32, so negative strides need no sign.
struct Walk {
    DType type = DType::other;  ///< `other` for a number.
    std::uint32_t first = 0;
    std::uint32_t strides[max_rank] = {};
};

template <class T>
struct Plan {
    Operation operation;
    std::uint32_t rank = 0;
    detail::Divisor sizes[max_rank];  ///< The fastest axis first.
    Walk walks[4];                    ///< The output's, and then the inputs'.
    T numbers[3] = {};
};

template <class T, class Element>
constexpr bool reaches = !std::same_as<Element, double> || std::same_as<T, double>;

template <class T>
void map_element(Index index, Plan<T> plan, Slice<std::byte> output, Slice<const std::byte> a, Slice<const std::byte> b,
                 Slice<const std::byte> c) {
    if constexpr (std::same_as<T, double>) target::only<target::Feature::ptx, target::Feature::cpu>();
    std::uint32_t places[4] = {plan.walks[0].first, plan.walks[1].first, plan.walks[2].first, plan.walks[3].first};
    std::uint32_t rest = index;
    LW_UNROLL
    for (std::uint32_t axis = 0; axis < max_rank; ++axis) {
        if (axis >= plan.rank) break;
        const std::uint32_t quotient = plan.sizes[axis].divide(rest);
        LW_UNROLL
        for (std::uint32_t i = 0; i < 4; ++i)
            places[i] += (rest - quotient * plan.sizes[axis].value()) * plan.walks[i].strides[axis];
        rest = quotient;
    }
    const auto load = [&](std::uint32_t i, Slice<const std::byte> from) {
        if (plan.walks[i].type == DType::other) return plan.numbers[i - 1];
        return with_dtype(plan.walks[i].type, [&]<class Element> {
            // Another library's truth may be any byte but zero.
            using Stored = std::conditional_t<std::same_as<Element, bool>, std::uint8_t, Element>;
            if constexpr (reaches<T, Element>) {
                return convert<T>(
                    static_cast<Element>(reinterpret_cast<const Stored*>(from.unchecked().data())[places[i]]));
            } else {
                return T{};
            }
        });
    };
    const T result = apply(plan.operation, load(1, a), load(2, b), load(3, c));
    with_dtype(plan.walks[0].type, [&]<class Element> {
        if constexpr (reaches<T, Element>)
            reinterpret_cast<Element*>(output.unchecked().data())[places[0]] = convert<Element>(result);
    });
}

template <class T>
Result<void> map_strided(const Stream& stream, Operation operation, const Operand& output,
                         std::span<const Operand> inputs) {
    Plan<T> plan{operation};
    const Layout* layouts[4] = {output.layout};
    Bytes sources[3];
    for (std::size_t i = 0; i < 3; ++i) {
        const Operand& input = i < inputs.size() ? inputs[i] : Operand{};
        layouts[i + 1] = input.layout;
        sources[i] = input.layout != nullptr ? input.bytes : LW_TRY(output.bytes.slice(0, 0));
        if constexpr (std::integral<T>) {
            plan.numbers[i] = static_cast<T>(input.integer);
        } else if constexpr (std::floating_point<T>) {
            plan.numbers[i] = static_cast<T>(input.number.real());
        } else {
            plan.numbers[i] = T(input.number);
        }
    }
    const Sizes& shape = output.layout->shape;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        const auto size = static_cast<std::uint32_t>(shape[axis]);
        if (size == 1) continue;
        bool joins = plan.rank != 0;
        for (std::size_t i = 0; i < 4; ++i) {
            if (layouts[i] == nullptr) continue;
            std::uint32_t* strides = plan.walks[i].strides;
            strides[plan.rank] = static_cast<std::uint32_t>(layouts[i]->strides[axis]);
            joins = joins && strides[plan.rank] == strides[plan.rank - 1] * plan.sizes[plan.rank - 1].value();
        }
        if (!joins) ++plan.rank;
        plan.sizes[plan.rank - 1] = detail::Divisor(size * plan.sizes[plan.rank - 1].value());
    }
    for (std::size_t i = 0; i < 4; ++i) {
        if (layouts[i] == nullptr) continue;
        plan.walks[i].type = layouts[i]->type;
        plan.walks[i].first = static_cast<std::uint32_t>(layouts[i]->offset - layouts[i]->bounds().first);
    }
    return stream.launch(output.layout->count(), kernel<map_element<T>>, plan, output.bytes, sources[0], sources[1],
                         sources[2]);
}

/// The commonest work has a kernel that moves whole vectors. A number takes the other operand's place in it.
Result<void> map_floats(const Stream& stream, Operation operation, const Operand& output, const Operand& a,
                        const Operand& b) {
    const bool has_a = a.layout != nullptr, has_b = b.layout != nullptr;
    const auto number = static_cast<float>((has_a ? b : a).number.real());
    return algo::transform(stream, LW_TRY((has_a ? a : b).bytes.as<float>()), LW_TRY((has_b ? b : a).bytes.as<float>()),
                           LW_TRY(output.bytes.as<float>()), [=](float first, float second) {
                               const float x = has_a ? first : number, y = has_b ? second : number;
                               if (operation == Operation::divide) return x / y;
                               if (operation == Operation::multiply) return x * y;
                               return operation == Operation::add ? x + y : x - y;
                           });
}

}  // namespace

Result<void> map_elements(const Stream& stream, Operation operation, DType arithmetic, const Operand& output,
                          std::span<const Operand> inputs) {
    if (output.layout->count() == 0) return {};
    const auto is_like_output = [&](const Operand& input) {
        return input.layout == nullptr || (input.layout->type == output.layout->type && input.layout->is_contiguous());
    };
    if (output.layout->is_contiguous() && std::ranges::all_of(inputs, is_like_output) &&
        std::ranges::any_of(inputs, &Operand::layout)) {
        if (operation == Operation::copy && inputs.size() == 1) return stream.copy(output.bytes, inputs[0].bytes);
        if (output.layout->type == DType::float32 && operation >= Operation::add && operation <= Operation::divide &&
            inputs.size() == 2)
            return map_floats(stream, operation, output, inputs[0], inputs[1]);
    }
    switch (arithmetic) {
        case DType::int64: return map_strided<std::int64_t>(stream, operation, output, inputs);
        case DType::uint64: return map_strided<std::uint64_t>(stream, operation, output, inputs);
        case DType::float64: return map_strided<double>(stream, operation, output, inputs);
        case DType::complex64: return map_strided<Complex>(stream, operation, output, inputs);
        default: return map_strided<float>(stream, operation, output, inputs);
    }
}

}  // namespace lanewise::python
