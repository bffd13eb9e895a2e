// Kernels that are given as WGSL or PTX.

#include <lanewise/cuda.hpp>
#include <lanewise/wgsl.hpp>

#include "native/arrays.hpp"

namespace lanewise {

struct detail::CudaInternals {
    static Result<void> launch(const cuda::Function& function, const Stream& stream, const cuda::Shape& shape,
                               std::span<const CudaArgument> arguments) {
        return function.submit(stream, shape, arguments);
    }
};

namespace python {
namespace {

using Three = std::array<std::uint32_t, 3>;

void dispatch(const wgsl::Kernel& kernel, Three grid, const std::vector<const ArrayView*>& arrays,
              const SharedQueue& queue) {
    std::vector<wgsl::Binding> bindings;
    for (const ArrayView* array : arrays) {
        if (array == nullptr) throw nb::type_error("a binding cannot be None");
        bindings.emplace_back(array->flat());
    }
    submit(
        arrays, [&](const Stream& stream) { return kernel.dispatch(stream, {grid[0], grid[1], grid[2]}, bindings); },
        queue);
}

/// An argument that is no array is a value's bytes, and NumPy's letter for its kind; "p" is a pointer.
void launch_ptx(const cuda::Function& function, Three grid, Three block, std::size_t shared_bytes,
                const std::vector<nb::object>& given, const SharedQueue& queue) {
    using detail::CudaKind;
    std::vector<const ArrayView*> arrays;
    std::vector<detail::CudaArgument> arguments;
    for (const nb::object& argument : given) {
        if (nb::isinstance<ArrayView>(argument)) {
            arguments.push_back(
                detail::cuda_argument(arrays.emplace_back(&nb::cast<const ArrayView&>(argument))->flat()));
            continue;
        }
        const auto [bytes, letter] = nb::cast<std::pair<nb::bytes, std::string>>(argument);
        const CudaKind kind = letter == "p"                              ? CudaKind::pointer
                              : letter == "f"                            ? CudaKind::floating
                              : std::string_view("biu").contains(letter) ? CudaKind::integer
                                                                         : CudaKind::bytes;
        arguments.push_back({kind, bytes.size(), bytes.data(), {}});
    }
    const cuda::Shape shape{{grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, shared_bytes};
    submit(
        arrays, [&](const Stream& stream) { return detail::CudaInternals::launch(function, stream, shape, arguments); },
        queue);
}

}  // namespace

void bind_raw_kernels(nb::module_& module) {
    nb::class_<wgsl::Kernel>(module, "WgslShader")
        .def(nb::new_([](const Device& device, const std::string& source, const std::string& entry_point,
                         const std::string& name) {
                 return without_gil([&] { return wgsl::Kernel::compile(device, source, {entry_point, name}); });
             }),
             "device"_a, "source"_a, "entry_point"_a, "name"_a)
        .def("dispatch", &dispatch, "grid"_a, "arrays"_a, "stream"_a);
    nb::class_<cuda::Function>(module, "PtxFunction")
        .def(nb::new_(
                 [](const Device& device, const nb::bytes& code, const std::string& entry, const std::string& name) {
                     const std::string_view bytes(code.c_str(), code.size());
                     return must(without_gil([&] { return cuda::Module::load(device, bytes, name); }).function(entry));
                 }),
             "device"_a, "code"_a, "entry"_a, "name"_a)
        .def("launch", &launch_ptx, "grid"_a, "block"_a, "shared_bytes"_a, "arguments"_a, "stream"_a);
}

}  // namespace python
}  // namespace lanewise
