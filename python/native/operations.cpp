// Arithmetic, folds, sorts and products. Python has chosen the types, and made the outputs.

#include <lanewise/algo/gemm.hpp>
#include <lanewise/algo/sparse.hpp>

#include "native/arrays.hpp"
#include "native/kernels/parallel.hpp"
#include "runtime/allocation.hpp"

#include <nanobind/stl/complex.h>

namespace lanewise::python {
namespace {

Operand operand_of(const ArrayView& array) { return {&array, array.bytes()}; }

void map_arrays(Operation operation, DType arithmetic, const ArrayView& output, const std::vector<nb::object>& inputs) {
    output.require_writable("the output");
    std::vector<const ArrayView*> arrays{&output};
    std::vector<Operand> operands;
    for (const nb::object& input : inputs) {
        if (!nb::isinstance<ArrayView>(input)) {
            const bool is_integer = nb::isinstance<nb::int_>(input) || nb::isinstance<nb::bool_>(input);
            operands.push_back({.number = nb::cast<std::complex<double>>(input),
                                .integer = is_integer ? PyLong_AsUnsignedLongLongMask(input.ptr()) : 0});
            continue;
        }
        const ArrayView& array = *arrays.emplace_back(&nb::cast<const ArrayView&>(input));
        if (array.shape != output.shape)
            refuse("ShapeError", text("shapes {} and {} differ", tuple_of(array.shape), tuple_of(output.shape)));
        operands.push_back(operand_of(array));
    }
    const Operand destination = operand_of(output);
    submit(arrays,
           [&](const Stream& stream) { return map_elements(stream, operation, arithmetic, destination, operands); });
}

void with_fold_type(const ArrayView& array, const auto& visit) {
    if (array.type == DType::float32) return visit.template operator()<float>();
    return array.type == DType::float64 ? visit.template operator()<double>()
                                        : visit.template operator()<std::int64_t>();
}

void reduce_array(Operation operation, const ArrayView& in, const ArrayView* offsets, const ArrayView& out) {
    const auto starts = offsets != nullptr ? offsets->flat<std::uint32_t>() : BufferSlice<std::uint32_t>{};
    with_fold_type(in, [&]<class T> {
        submit({&in, offsets, &out}, [&](const Stream& stream) {
            return Folds<T>::reduce(stream, operation, in.flat<T>(), offsets != nullptr ? &starts : nullptr,
                                    out.flat<T>());
        });
    });
}

void running_sum(const ArrayView& in, const ArrayView& out) {
    with_fold_type(in, [&]<class T> {
        submit({&in, &out},
               [&](const Stream& stream) { return Folds<T>::running_sum(stream, in.flat<T>(), out.flat<T>()); });
    });
}

/// From three dimensions, of which the first counts the batch.
template <class T>
algo::Matrix<T> matrix_of(const ArrayView& array) {
    array.require(detail::dtype_of<T>);
    const Extent<3> extent = array.extent<3>();
    if (std::ranges::any_of(array.strides, [](auto stride) { return stride < 0; }))
        refuse("StrideError", "a matrix cannot have a negative stride");
    const auto size = [&](std::size_t axis) { return static_cast<std::uint32_t>(extent[axis]); };
    const auto stride = [&](std::size_t axis) { return static_cast<std::uint64_t>(array.strides[axis]); };
    return must(
        algo::matrix(must(array.bytes().as<T>()), {size(1), size(2), stride(1), stride(2), size(0), stride(0)}));
}

void multiply(const ArrayView& a, const ArrayView& b, const ArrayView& c, bool allows_tf32) {
    const auto as = [&]<class Factor, class Sum> {
        submit({&a, &b, &c}, [&](const Stream& stream) {
            if constexpr (std::same_as<Factor, double>) {
                return multiply_doubles(stream, matrix_of<double>(a), matrix_of<double>(b), matrix_of<double>(c));
            } else {
                return algo::gemm(stream, matrix_of<Factor>(a), matrix_of<Factor>(b), matrix_of<Sum>(c),
                                  {.allow_tf32 = allows_tf32});
            }
        });
    };
    switch (a.type) {
        case DType::float16: return as.operator()<half, half>();
        case DType::bfloat16: return as.operator()<bfloat16, bfloat16>();
        case DType::float64: return as.operator()<double, double>();
        case DType::int8: return as.operator()<std::int8_t, std::int32_t>();
        default: return as.operator()<float, float>();
    }
}

void multiply_sparse(const ArrayView& offsets, const ArrayView& indices, const ArrayView& values, const ArrayView& b,
                     const ArrayView& c) {
    const algo::Matrix<float> right = matrix_of<float>(b), out = matrix_of<float>(c);
    const algo::CsrMatrix<> a{out.layout().rows, right.layout().rows, offsets.flat<std::uint32_t>(),
                              indices.flat<std::uint32_t>(), values.flat<float>()};
    submit({&offsets, &indices, &values, &b, &c}, [&](const Stream& stream) {
        return right.layout().columns == 1 ? algo::spmv(stream, a, b.flat<float>(), c.flat<float>())
                                           : algo::spmm(stream, a, right, out);
    });
}

}  // namespace

void bind_operations(nb::module_& module) {
    nb::enum_<Operation> operations(module, "Operation");
#define LW_NAME(name) operations.value(#name, Operation::name);
    LW_OPERATIONS(LW_NAME)
#undef LW_NAME
    module.def("map", &map_arrays, "operation"_a, "arithmetic"_a, "output"_a, "inputs"_a);
    module.def(
        "overlap",
        [](const ArrayView& a, const ArrayView& b) {
            return detail::overlap(region_of(a.bytes()), region_of(b.bytes()));
        },
        "a"_a, "b"_a);
    module.def("reduce", &reduce_array, "operation"_a, "values"_a, "offsets"_a.none(), "out"_a);
    module.def("running_sum", &running_sum, "values"_a, "out"_a);
    module.def("multiply", &multiply, "a"_a, "b"_a, "c"_a, "allows_tf32"_a);
    module.def("multiply_sparse", &multiply_sparse, "offsets"_a, "indices"_a, "values"_a, "b"_a, "c"_a);
    module.def(
        "count_up",
        [](const ArrayView& out) {
            submit({&out}, [&](const Stream& stream) { return count_up(stream, out.flat<std::int64_t>()); });
        },
        "out"_a);
    module.def(
        "sort",
        [](const ArrayView& in, const ArrayView& out, bool gives_order, bool descending) {
            submit({&in, &out}, [&](const Stream& stream) {
                return sort(stream, in.type, in.flat(), out.flat(), gives_order, descending);
            });
        },
        "values"_a, "out"_a, "gives_order"_a, "descending"_a);
    module.def(
        "select",
        [](const ArrayView& in, const ArrayView& flags, const ArrayView& out, const ArrayView& count) {
            submit({&in, &flags, &out, &count}, [&](const Stream& stream) {
                return select_flagged(stream, in.type, in.flat(), must(flags.flat().as<std::uint8_t>()), out.flat(),
                                      count.flat<std::uint64_t>());
            });
        },
        "values"_a, "flags"_a, "out"_a, "count"_a);
    module.def(
        "gather",
        [](const ArrayView& in, const ArrayView& indices, const ArrayView& out) {
            submit({&in, &indices, &out}, [&](const Stream& stream) {
                return gather(stream, in.type, in.flat(), indices.flat<std::int64_t>(), out.flat());
            });
        },
        "values"_a, "indices"_a, "out"_a);
    module.def(
        "histogram",
        [](const ArrayView& in, const ArrayView& counts, float lower, float upper) {
            submit({&in, &counts}, [&](const Stream& stream) {
                return histogram(stream, in.flat<float>(), counts.flat<std::uint32_t>(), lower, upper);
            });
        },
        "values"_a, "counts"_a, "lower"_a, "upper"_a);
}

}  // namespace lanewise::python
