// Random numbers, Fourier transforms and the blocks of networks. Python has made the outputs.

#include <lanewise/algo/attention.hpp>
#include <lanewise/algo/fft.hpp>
#include <lanewise/algo/norm.hpp>
#include <lanewise/algo/random.hpp>
#include <lanewise/algo/softmax.hpp>

#include "native/arrays.hpp"
#include "native/network_options.hpp"

namespace lanewise::python {
namespace {

/// Submits `work<T>(stream)` for the type of the first array.
void submit_floats(std::initializer_list<const ArrayView*> arrays, const auto& work) {
    const DType type = (*arrays.begin())->type;
    if (type != DType::float32 && type != DType::float16 && type != DType::bfloat16)
        refuse("DTypeError", text("an array is {}, where float32, float16 or bfloat16 is needed", name_of(type)));
    submit(arrays, [&](const Stream& stream) {
        if (type == DType::float32) return work.template operator()<float>(stream);
        return type == DType::float16 ? work.template operator()<half>(stream)
                                      : work.template operator()<bfloat16>(stream);
    });
}

template <class T>
BufferSlice<T> flat_or_none(const ArrayView* array) {
    return array != nullptr ? array->flat<T>() : BufferSlice<T>{};
}

void transform_signals(const ArrayView& in, const ArrayView& out, const Sizes& sizes, bool is_inverse,
                       std::uint8_t norm) {
    using Complex = std::complex<float>;
    if (sizes.empty() || sizes.size() > 3) refuse("ShapeError", "a transform has 1 to 3 dimensions");
    const algo::SignalShape shape = sizes.size() == 1   ? algo::SignalShape(sizes[0])
                                    : sizes.size() == 2 ? algo::SignalShape(Extent{sizes[0], sizes[1]})
                                                        : algo::SignalShape(Extent{sizes[0], sizes[1], sizes[2]});
    const auto scaling = static_cast<algo::FftNorm>(norm % 3);
    submit({&in, &out}, [&](const Stream& stream) {
        if (in.type == DType::float32) return algo::rfft(stream, in.flat<float>(), out.flat<Complex>(), shape, scaling);
        if (out.type == DType::float32)
            return algo::irfft(stream, in.flat<Complex>(), out.flat<float>(), shape, scaling);
        return (is_inverse ? algo::ifft : algo::fft)(stream, in.flat<Complex>(), out.flat<Complex>(), shape, scaling);
    });
}

void bind_random(nb::module_& module) {
    nb::class_<algo::Philox>(module, "Philox")
        .def(nb::init<std::uint64_t>(), "seed"_a)
        .def(
            "fill",
            [](algo::Philox& self, const ArrayView& out, bool is_normal, float first, float second) {
                submit_floats({&out}, [&]<class T>(const Stream& stream) {
                    return (is_normal ? algo::random_normal<T> : algo::random_uniform<T>)(stream, self, out.flat<T>(),
                                                                                          first, second);
                });
            },
            "out"_a, "is_normal"_a, "first"_a, "second"_a)
        .def(
            "fill_integers",
            [](algo::Philox& self, const ArrayView& out, std::int64_t least, std::int64_t most) {
                submit({&out}, [&](const Stream& stream) {
                    return algo::random_integers(stream, self, out.flat<std::int64_t>(), least, most);
                });
            },
            "out"_a, "least"_a, "most"_a);
}

void bind_images(nb::module_& module) {
    const auto sizes_of = [](Result<Extent<4>> extent) { return std::to_array(must(std::move(extent)).values); };
    module.def(
        "convolved_shape",
        [=](const ArrayView& x, const ArrayView& filters, const Pairs& pairs) {
            return sizes_of(algo::convolved_extent(x.extent<4>(), filters.extent<4>(), convolution_of(pairs)));
        },
        "x"_a, "filters"_a, "pairs"_a);
    module.def(
        "convolve",
        [](const ArrayView& x, const ArrayView& filters, const ArrayView* bias, const ArrayView& y,
           const Pairs& pairs) {
            submit_floats({&x, &filters, bias, &y}, [&]<class T>(const Stream& stream) {
                return algo::convolve(stream, x.shaped<T, 4>(), filters.shaped<T, 4>(), flat_or_none<T>(bias),
                                      y.shaped<T, 4>(), convolution_of(pairs));
            });
        },
        "x"_a, "filters"_a, "bias"_a.none(), "y"_a, "pairs"_a);
    module.def(
        "pooled_shape",
        [=](const ArrayView& x, const Pairs& pairs) {
            return sizes_of(algo::pooled_extent(x.extent<4>(), pool_of(pairs)));
        },
        "x"_a, "pairs"_a);
    module.def(
        "pool",
        [](const ArrayView& x, const ArrayView& y, const Pairs& pairs, bool averages) {
            submit_floats({&x, &y}, [&]<class T>(const Stream& stream) {
                return (averages ? algo::average_pool<T> : algo::max_pool<T>)(stream, x.shaped<T, 4>(),
                                                                              y.shaped<T, 4>(), pool_of(pairs));
            });
        },
        "x"_a, "y"_a, "pairs"_a, "averages"_a);
}

}  // namespace

void bind_network_operations(nb::module_& module) {
    bind_random(module);
    bind_images(module);
    module.def("fft", &transform_signals, "signals"_a, "out"_a, "sizes"_a, "is_inverse"_a, "norm"_a);
    module.def(
        "softmax",
        [](const ArrayView& x, const ArrayView& y, bool takes_log) {
            submit_floats({&x, &y}, [&]<class T>(const Stream& stream) {
                return (takes_log ? algo::log_softmax<T> : algo::softmax<T>)(stream, x.shaped<T, 2>(),
                                                                             y.shaped<T, 2>());
            });
        },
        "x"_a, "y"_a, "takes_log"_a);
    module.def(
        "norm",
        [](const ArrayView& x, const ArrayView* weight, const ArrayView* bias, const ArrayView& y, float epsilon,
           bool centres) {
            submit_floats({&x, weight, bias, &y}, [&]<class T>(const Stream& stream) {
                if (!centres)
                    return algo::rms_norm(stream, x.shaped<T, 2>(), flat_or_none<T>(weight), y.shaped<T, 2>(),
                                          {epsilon});
                return algo::layer_norm(stream, x.shaped<T, 2>(), flat_or_none<T>(weight), flat_or_none<T>(bias),
                                        y.shaped<T, 2>(), {epsilon});
            });
        },
        "x"_a, "weight"_a.none(), "bias"_a.none(), "y"_a, "epsilon"_a, "centres"_a);
    module.def(
        "attention",
        [](const ArrayView& q, const ArrayView& k, const ArrayView& v, const ArrayView& out, bool is_causal,
           std::optional<float> scale) {
            submit_floats({&q, &k, &v, &out}, [&]<class T>(const Stream& stream) {
                return algo::attention(stream, q.shaped<T, 4>(), k.shaped<T, 4>(), v.shaped<T, 4>(), out.shaped<T, 4>(),
                                       {}, {is_causal, scale});
            });
        },
        "q"_a, "k"_a, "v"_a, "out"_a, "is_causal"_a, "scale"_a.none());
}

}  // namespace lanewise::python
