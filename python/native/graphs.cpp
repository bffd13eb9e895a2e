// The training graph. An operation that fails raises at once, so a Tensor never holds an error.

#include <lanewise/nn.hpp>

#include "native/arrays.hpp"
#include "native/network_options.hpp"

#include <map>
#include <mutex>

namespace lanewise::python {
namespace {

using nn::Tensor;

/// A graph is for one thread at a time, and compiling or running one releases the GIL.
class GraphLock {
public:
    GraphLock() {
        while (!mutex().try_lock()) {
            const nb::gil_scoped_release released;
            std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
    }
    GraphLock(const GraphLock&) = delete;
    GraphLock& operator=(const GraphLock&) = delete;
    ~GraphLock() { mutex().unlock(); }

private:
    static std::recursive_mutex& mutex() {
        static auto& only = *new std::recursive_mutex;
        return only;
    }
};
constexpr nb::call_guard<GraphLock> locked;

constexpr std::array graph_types{DType::float32, DType::bfloat16, DType::uint32, DType::uint8};

nn::Type graph_type(DType type) {
    const auto* found = std::ranges::find(graph_types, type);
    if (found == graph_types.end())
        refuse("DTypeError", text("a graph has float32, bfloat16, uint32 and uint8, but not {}", name_of(type)));
    return static_cast<nn::Type>(found - graph_types.begin());
}

Tensor checked(Tensor tensor) {
    must(tensor.status());
    return tensor;
}

/// A graph works on the default stream.
ArrayView view_of(const Device& device, const nn::Array& array) {
    return {std::make_shared<Storage>(device, array.bytes, default_queue(device)),
            {graph_types[std::to_underlying(array.type)], array.shape, packed_strides(array.shape)}};
}

template <class T>
T get(const nb::tuple& arguments, std::size_t index) {
    if constexpr (std::same_as<T, Tensor>) {
        if (arguments[index].is_none()) return {};
    }
    if constexpr (std::same_as<T, algo::ConvolutionOptions>) {
        return convolution_of(get<Pairs>(arguments, index));
    } else if constexpr (std::same_as<T, algo::PoolOptions>) {
        return pool_of(get<Pairs>(arguments, index));
    } else if constexpr (std::same_as<T, algo::AttentionOptions>) {
        const auto [is_causal, scale] = get<std::pair<bool, std::optional<float>>>(arguments, index);
        return {is_causal, scale};
    } else {
        if (T value{}; nb::try_cast(arguments[index], value)) return value;
        throw nb::type_error(
            text("argument {} cannot be {:.80}", index + 1, nb::repr(arguments[index]).c_str()).c_str());
    }
}

using GraphOperation = std::function<Tensor(const nb::tuple&)>;

template <class... Parameters>
GraphOperation with_arguments(Tensor (*function)(Parameters...)) {
    return [function](const nb::tuple& arguments) {
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            return function(get<std::remove_cvref_t<Parameters>>(arguments, I)...);
        }(std::index_sequence_for<Parameters...>{});
    };
}

/// Either operand may be a number.
GraphOperation arithmetic(auto combine) {
    return [combine](const nb::tuple& both) {
        if (!nb::isinstance<Tensor>(both[0])) return combine(get<float>(both, 0), get<Tensor>(both, 1));
        if (!nb::isinstance<Tensor>(both[1])) return combine(get<Tensor>(both, 0), get<float>(both, 1));
        return combine(get<Tensor>(both, 0), get<Tensor>(both, 1));
    };
}

Tensor apply_operation(const std::string& name, const nb::tuple& arguments) {
#define LW_ENTRY(function)                       \
    {                                            \
        #function, with_arguments(&nn::function) \
    }
    static const auto& operations = *new std::map<std::string, GraphOperation>{
        {"+", arithmetic(std::plus{})},
        {"-", arithmetic(std::minus{})},
        {"*", arithmetic(std::multiplies{})},
        {"/", arithmetic(std::divides{})},
        {"sum_all", with_arguments<const Tensor&>(&nn::sum)},
        {"mean_all", with_arguments<const Tensor&>(&nn::mean)},
        {"sum", with_arguments<const Tensor&, int, bool>(static_cast<Tensor (*)(const Tensor&, int, bool)>(&nn::sum))},
        {"mean",
         with_arguments<const Tensor&, int, bool>(static_cast<Tensor (*)(const Tensor&, int, bool)>(&nn::mean))},
        LW_ENTRY(max),
        LW_ENTRY(exp),
        LW_ENTRY(log),
        LW_ENTRY(sqrt),
        LW_ENTRY(relu),
        LW_ENTRY(gelu),
        LW_ENTRY(silu),
        LW_ENTRY(tanh),
        LW_ENTRY(sigmoid),
        LW_ENTRY(reshape),
        LW_ENTRY(transpose),
        LW_ENTRY(permute),
        LW_ENTRY(slice),
        LW_ENTRY(broadcast),
        LW_ENTRY(detach),
        LW_ENTRY(matmul),
        LW_ENTRY(linear),
        LW_ENTRY(softmax),
        LW_ENTRY(log_softmax),
        LW_ENTRY(layer_norm),
        LW_ENTRY(rms_norm),
        LW_ENTRY(embedding),
        LW_ENTRY(windows),
        LW_ENTRY(rope),
        LW_ENTRY(attention),
        LW_ENTRY(convolve),
        LW_ENTRY(max_pool),
        LW_ENTRY(average_pool),
        LW_ENTRY(dropout),
        LW_ENTRY(cross_entropy),
        LW_ENTRY(mean_squared_error),
        LW_ENTRY(layer::linear),
        LW_ENTRY(layer::convolution),
        LW_ENTRY(layer::embedding),
        LW_ENTRY(layer::layer_norm),
        LW_ENTRY(layer::rms_norm)};
#undef LW_ENTRY
    return checked(operations.at(name)(arguments));
}

/// From the fields of Python's Sgd, Adam or AdamW, and of its Schedule.
nn::Trainer create_trainer(const Tensor& loss, nb::handle rule, nb::handle schedule, std::uint8_t decay,
                           float max_gradient_norm, bool decays_vectors, DType precision) {
    const auto number = [](nb::handle from, const char* name) { return nb::cast<double>(nb::float_(from.attr(name))); };
    const auto rate = static_cast<float>(number(rule, "learning_rate")),
               weight_decay = static_cast<float>(number(rule, "weight_decay"));
    const auto adam = [&]<class Rule> {
        return Rule{rate, number(rule, "beta1"), number(rule, "beta2"), static_cast<float>(number(rule, "epsilon")),
                    weight_decay};
    };
    const nn::Optimiser optimiser =
        nb::hasattr(rule, "momentum")
            ? nn::Optimiser(nn::Sgd{rate, static_cast<float>(number(rule, "momentum")), weight_decay})
        : nb::cast<bool>(rule.attr("_decouples")) ? nn::Optimiser(adam.operator()<nn::AdamW>())
                                                  : nn::Optimiser(adam.operator()<nn::Adam>());
    const nb::tuple counts = nb::make_tuple(schedule.attr("steps"), schedule.attr("warm_up_steps"));
    const nn::TrainerOptions options{{static_cast<nn::Decay>(decay % 3), get<std::uint32_t>(counts, 0),
                                      get<std::uint32_t>(counts, 1), static_cast<float>(number(schedule, "floor"))},
                                     max_gradient_norm,
                                     decays_vectors,
                                     {graph_type(precision)}};
    return without_gil([&] { return nn::Trainer::create(nn::backward(loss), optimiser, options); });
}

/// In stints that are long enough to keep the device busy, and short enough to answer Ctrl-C.
void train(const nn::Trainer& trainer, std::uint32_t steps) {
    for (std::uint32_t stint = 1; steps > 0; check_signals()) {
        const auto start = std::chrono::steady_clock::now();
        const std::uint32_t count = std::min(stint, steps);
        without_gil([&] { return trainer.run(count); });
        steps -= count;
        if (std::chrono::steady_clock::now() - start < 2 * signal_interval) stint = 2 * count;
    }
}

void bind_runners(nb::module_& module) {
    using Path = std::filesystem::path;
    nb::class_<nn::Program>(module, "Program")
        .def(nb::new_([](const std::vector<Tensor>& outputs, DType precision) {
                 const GraphLock lock;
                 return without_gil([&] { return nn::Program::compile(outputs, {graph_type(precision)}); });
             }),
             "outputs"_a, "precision"_a)
        .def(
            "run",
            [](const nn::Program& self, const Device& device) {
                without_gil([&] { return self.run(); });
                std::vector<ArrayView> outputs;
                for (const nn::Array& output : self.outputs()) outputs.push_back(view_of(device, output));
                return outputs;
            },
            "device"_a, locked);
    nb::class_<nn::Trainer>(module, "Trainer")
        .def("run", &train, "steps"_a, locked)
        .def(
            "losses", [](const nn::Trainer& self) { return std::vector(std::from_range, self.losses()); }, locked)
        .def(
            "save", [](const nn::Trainer& self, const Path& file) { without_gil([&] { return self.save(file); }); },
            "file"_a, locked)
        .def(
            "load", [](const nn::Trainer& self, const Path& file) { without_gil([&] { return self.load(file); }); },
            "file"_a, locked);
    module.def("create_trainer", &create_trainer, "loss"_a, "rule"_a, "schedule"_a, "decay"_a, "max_gradient_norm"_a,
               "decays_vectors"_a, "precision"_a, locked);
}

}  // namespace

void bind_graphs(nb::module_& module) {
    using nn::Graph;
    using Path = std::filesystem::path;
    nb::class_<Tensor>(module, "Tensor")
        .def("shape", &Tensor::shape, locked)
        .def(
            "dtype", [](const Tensor& self) { return graph_types[std::to_underlying(self.type())]; }, locked)
        .def(
            "memory", [](const Tensor& self, const Device& device) { return view_of(device, must(self.array())); },
            "device"_a, locked)
        .def(
            "gradients",
            [](const Tensor& self, const std::vector<Tensor>& variables) {
                const nn::Gradients found = nn::backward(self, variables);
                must(found.loss.status());
                return found.gradients;
            },
            "variables"_a, locked);
    nb::class_<Graph>(module, "Graph")
        .def(nb::new_([](const Device& device, std::uint64_t seed) { return Graph(device, seed); }), "device"_a,
             "seed"_a)
        .def(
            "input",
            [](const Graph& self, const Sizes& shape, DType type) {
                return checked(self.input(shape, graph_type(type)));
            },
            "shape"_a, "dtype"_a, locked)
        .def(
            "parameter",
            [](const Graph& self, const std::string& name, const Sizes& shape, std::uint8_t kind, float value) {
                return checked(self.parameter(name, shape, {static_cast<nn::Initial::Kind>(kind % 3), value}));
            },
            "name"_a, "shape"_a, "kind"_a, "value"_a, locked)
        .def(
            "parameters",
            [](const Graph& self) {
                std::vector<std::pair<std::string, Tensor>> all;
                for (const auto& [name, tensor] : self.parameters()) all.emplace_back(name, tensor);
                return all;
            },
            locked)
        .def(
            "shuffled_indices",
            [](const Graph& self, std::int64_t count, std::int64_t batch) {
                return checked(nn::shuffled_indices(self, count, batch));
            },
            "count"_a, "batch"_a, locked)
        .def(
            "save",
            [](const Graph& self, const Path& file) { without_gil([&] { return nn::save_weights(self, file); }); },
            "file"_a, locked)
        .def(
            "load",
            [](const Graph& self, const Path& file) { without_gil([&] { return nn::load_weights(self, file); }); },
            "file"_a, locked);
    module.def("apply", &apply_operation, "name"_a, "arguments"_a, locked,
               nb::sig("def apply(name: str, arguments: tuple[object, ...]) -> Tensor"));
    module.def("default_stream", &default_queue, "device"_a);
    bind_runners(module);
}

}  // namespace lanewise::python
