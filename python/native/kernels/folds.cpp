#include <lanewise/algo/reduce.hpp>
#include <lanewise/algo/scan.hpp>
#include <lanewise/algo/segmented_reduce.hpp>

#include "native/kernels/arithmetic.hpp"
#include "native/kernels/parallel.hpp"

#include <limits>

namespace lanewise::python {
namespace {

/// WebGPU has no `double`.
template <class T>
void limit_targets() {
    if constexpr (std::same_as<T, double>) target::only<target::Feature::ptx, target::Feature::cpu>();
}

template <class T>
struct Sum {
    T operator()(T a, T b) const {
        limit_targets<T>();
        return apply_to_kind(Operation::add, a, b);
    }
};

template <class T>
struct Fold {
    Operation operation;

    T operator()(T a, T b) const {
        if (operation == Operation::add) return Sum<T>{}(a, b);
        if (operation == Operation::multiply) return apply_to_kind(Operation::multiply, a, b);
        return extreme(operation == Operation::maximum, a, b);
    }

    [[nodiscard]] T identity() const {
        using Limits = std::numeric_limits<T>;
        if (operation == Operation::minimum) return Limits::has_infinity ? Limits::infinity() : Limits::max();
        if (operation == Operation::maximum) return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
        return operation == Operation::multiply ? 1 : 0;
    }
};

}  // namespace

template <class T>
Result<void> Folds<T>::reduce(const Stream& stream, Operation operation, const BufferSlice<T>& in,
                              const BufferSlice<std::uint32_t>* offsets, const BufferSlice<T>& out) {
    const Fold<T> fold{operation};
    return offsets == nullptr ? algo::reduce(stream, in, out, fold.identity(), fold)
                              : algo::segmented_reduce(stream, in, *offsets, out, fold.identity(), fold);
}

template <class T>
Result<void> Folds<T>::running_sum(const Stream& stream, const BufferSlice<T>& in, const BufferSlice<T>& out) {
    return algo::inclusive_scan(stream, in, out, Sum<T>{});
}

template struct Folds<float>;
template struct Folds<double>;
template struct Folds<std::int64_t>;

}  // namespace lanewise::python
