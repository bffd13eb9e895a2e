#include <lanewise/nn/weights.hpp>

#include "formats/safetensors/writer.hpp"
#include "message/message.hpp"
#include "nn/files/stored_arrays.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::nn {

namespace detail {
namespace {

Result<const formats::StoredTensor*> find_floats(const formats::Safetensors& stored, const std::string& name,
                                                 const Shape* shape) {
    const std::string& file = stored.files.front().name();
    const auto tensor = std::ranges::find(stored.tensors, name, &formats::StoredTensor::name);
    if (tensor == stored.tensors.end()) return failure(ErrorKind::bad_data, "{}: has no tensor '{}'", file, name);
    if (!tensor->type)
        return failure(ErrorKind::unsupported, "{}: '{}' is {}, and must be F32, F16 or BF16", file, name,
                       tensor->type_name);
    if (shape != nullptr &&
        !std::ranges::equal(tensor->shape, *shape, [](auto a, auto b) { return std::cmp_equal(a, b); })) {
        return failure(ErrorKind::bad_data, "{}: '{}' is {}, and the parameter is {}", file, name,
                       formats::shape_text(tensor->shape), text_of(*shape));
    }
    return &*tensor;
}

}  // namespace

NamedArrays parameters_of(const GraphState& graph) {
    NamedArrays arrays;
    for (const auto& [name, id] : graph.parameters)
        arrays.push_back({name, graph.values[id].array.shape, *graph.values[id].array.as()});
    return arrays;
}

Result<void> save_arrays(const NamedArrays& arrays, formats::Metadata metadata, const std::filesystem::path& file) {
    std::vector<formats::FloatTensor> tensors;
    for (const NamedArray& array : arrays) {
        const auto read = [&]() -> Result<std::vector<float>> {
            std::vector<float> values = LW_TRY(array.values.read());
            if (std::ranges::none_of(values, [](float value) { return std::isnan(value); })) return values;
            return failure(ErrorKind::bad_data, "{}: '{}' holds a NaN, so the file is left as it was", file.string(),
                           array.name);
        };
        tensors.push_back({array.name, {array.shape.begin(), array.shape.end()}, read});
    }
    metadata["format"] = "pt";
    return formats::write_safetensors(file, tensors, metadata);
}

Result<std::vector<float>> stored_floats(const formats::Safetensors& stored, const std::string& name,
                                         const Shape* shape) {
    const formats::StoredTensor& tensor = *LW_TRY(find_floats(stored, name, shape));
    std::vector<float> values(tensor.bytes.size() / formats::layout_of(*tensor.type).block_bytes);
    formats::decode(*tensor.type, tensor.bytes, values);
    return values;
}

Result<void> load_arrays(const Stream& stream, const NamedArrays& arrays, const formats::Safetensors& stored) {
    for (const NamedArray& array : arrays) static_cast<void>(LW_TRY(find_floats(stored, array.name, &array.shape)));
    for (const NamedArray& array : arrays)
        LW_TRY(stream.write(array.values, LW_TRY(stored_floats(stored, array.name, &array.shape))));
    return {};
}

}  // namespace detail

Result<void> save_weights(const Graph& graph, const std::filesystem::path& file) {
    if (graph.ranks().rank() != 0) return {};
    return detail::save_arrays(detail::parameters_of(*detail::Access::state(graph)), {}, file);
}

Result<void> load_weights(const Graph& graph, const std::filesystem::path& file) {
    const detail::GraphState& state = *detail::Access::state(graph);
    return detail::load_arrays(state.stream(), detail::parameters_of(state), LW_TRY(formats::open_safetensors(file)));
}

}  // namespace lanewise::nn
