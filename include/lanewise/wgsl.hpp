#pragma once
// Kernels written as WGSL, for a `webgpu` device. They share buffers, streams and recordings with C++ kernels.

#include <lanewise/buffer.hpp>
#include <lanewise/device.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lanewise::detail {
struct WgslInternals;
struct WgslKernel;
}  // namespace lanewise::detail

namespace lanewise::wgsl {

/// Workgroups along each axis.
struct Grid {
    std::uint32_t x = 1;
    std::uint32_t y = 1;
    std::uint32_t z = 1;
};

/// What one variable of a shader is bound to. Unless `at` says otherwise, the binding at index `n` of a dispatch goes
/// to `@group(0) @binding(n)`.
class Binding {
public:
    /// For a `storage` or a `uniform` variable. A slice may start at any multiple of 256 bytes.
    template <class T>
    Binding(const BufferSlice<T>& buffer) : memory_(region_of(buffer)) {}

    /// A copy of `value`, for a `uniform` variable. Its type must be laid out as WGSL lays out the variable's.
    template <detail::Plain T>
    [[nodiscard]] static Binding uniform(const T& value) {
        return Binding(std::as_bytes(std::span(&value, 1)));
    }

    [[nodiscard]] Binding at(std::uint32_t group, std::uint32_t binding) const {
        Binding placed = *this;
        placed.group_ = group;
        placed.binding_ = binding;
        return placed;
    }

private:
    friend detail::WgslInternals;
    explicit Binding(std::span<const std::byte> value) : value_(value.begin(), value.end()) {}

    detail::OwnedRegion memory_;
    std::vector<std::byte> value_;
    std::uint32_t group_ = 0;
    std::optional<std::uint32_t> binding_;
};

struct CompileOptions {
    std::string entry_point;    ///< It may be left empty where the source has only one.
    std::string name = "wgsl";  ///< For messages, and as the file in an error's location.
};

/// A compiled compute shader. A shared handle that any thread may use.
class Kernel {
public:
    /// Empty: to use it is an error.
    Kernel() = default;

    /// An error in the source has its line and column, from 1, in Error::location.
    [[nodiscard]] static Result<Kernel> compile(const Device& device, std::string_view source,
                                                const CompileOptions& options = {});

    /// Queues the kernel, or records it. `bindings` are those that the entry point uses, no more and no fewer.
    /// Where WebGPU refuses them nothing runs, and the error comes from this call, or else from Stream::record.
    [[nodiscard]] Result<void> dispatch(const Stream& stream, Grid grid, const std::vector<Binding>& bindings) const;

private:
    friend detail::WgslInternals;
    explicit Kernel(std::shared_ptr<const detail::WgslKernel> state) : state_(std::move(state)) {}

    std::shared_ptr<const detail::WgslKernel> state_;
};

}  // namespace lanewise::wgsl
