#pragma once
// Kernels that another compiler made, as PTX or a cubin, for a `cuda` device. They share buffers, streams and
// recordings with C++ kernels.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/cuda_argument.hpp>
#include <lanewise/detail/shared.hpp>
#include <lanewise/device.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lanewise::cuda {

struct Dim3 {
    std::uint32_t x = 1;
    std::uint32_t y = 1;
    std::uint32_t z = 1;
};

struct Shape {
    Dim3 grid;                     ///< In blocks.
    Dim3 block;                    ///< In threads.
    std::size_t shared_bytes = 0;  ///< Of dynamic shared memory, for each block.
};

/// One entry of a Module, which it keeps loaded. A shared handle that any thread may use.
class Function {
public:
    /// Empty: to use it is an error.
    Function() = default;

    /// Queues the kernel, or records it. A buffer stands for its address, and `nullptr` for none.
    /// Each argument must have its parameter's size, and its kind where the code declares one.
    template <class... Arguments>
    [[nodiscard]] Result<void> launch(const Stream& stream, const Shape& shape, const Arguments&... arguments) const {
        return submit(stream, shape,
                      std::array<detail::CudaArgument, sizeof...(Arguments)>{detail::cuda_argument(arguments)...});
    }

private:
    friend class Module;
    friend detail::CudaInternals;
    Function(detail::Shared<detail::Allocation> module, const detail::CudaFunction& function)
        : module_(std::move(module)), function_(&function) {}

    Result<void> submit(const Stream& stream, const Shape& shape,
                        std::span<const detail::CudaArgument> arguments) const;

    detail::Shared<detail::Allocation> module_;
    const detail::CudaFunction* function_ = nullptr;
};

/// Loaded code. A shared handle that any thread may use. Like a buffer, it lives until the work that uses it ends.
class Module {
public:
    /// Empty: to use it is an error.
    Module() = default;

    /// `code` is PTX or a cubin, and is free on return. `name` is for messages, and is the file in an error's location.
    [[nodiscard]] static Result<Module> load(const Device& device, std::string_view code,
                                             const std::string& name = "module");
    [[nodiscard]] static Result<Module> load(const Device& device, std::span<const std::byte> code,
                                             const std::string& name = "module");
    [[nodiscard]] static Result<Module> load_file(const Device& device, const std::string& path);

    /// The entries' symbols.
    [[nodiscard]] std::vector<std::string> names() const;
    /// By its symbol or, if that is mangled, by as much of its C++ name as tells it from the others:
    /// "fill", "fill<float>", "image::fill<float>" or "image::fill<float>(float*, int)".
    [[nodiscard]] Result<Function> function(std::string_view name) const;

private:
    explicit Module(detail::Shared<detail::Allocation> module) : module_(std::move(module)) {}

    detail::Shared<detail::Allocation> module_;
};

}  // namespace lanewise::cuda
