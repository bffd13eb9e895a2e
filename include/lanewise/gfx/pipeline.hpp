#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/detail/gfx_states.hpp>
#include <lanewise/gfx/pipeline_options.hpp>
#include <lanewise/gfx/sampler.hpp>
#include <lanewise/gfx/texture.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace lanewise::gfx {

/// What one variable of a shader is bound to. Unless `at` says otherwise, the one at index `n` goes to `@binding(n)`.
class Binding {
public:
    /// For a `storage` or a `uniform` variable. A slice may start at any multiple of 256 bytes.
    template <class T>
    Binding(const BufferSlice<T>& buffer) : resource_(detail::OwnedRegion(region_of(buffer))) {}
    Binding(Texture texture) : resource_(std::move(texture)) {}
    Binding(Sampler sampler) : resource_(std::move(sampler)) {}

    /// A copy of `value`, for a `uniform` variable. Its type must be laid out as WGSL lays out the variable's.
    template <detail::Plain T>
    [[nodiscard]] static Binding uniform(const T& value) {
        return Binding(std::as_bytes(std::span(&value, 1)));
    }

    [[nodiscard]] Binding at(std::uint32_t binding) const {
        Binding placed = *this;
        placed.binding_ = binding;
        return placed;
    }

private:
    friend detail::GfxInternals;
    explicit Binding(std::span<const std::byte> value) : resource_(std::vector(value.begin(), value.end())) {}

    std::variant<detail::OwnedRegion, Texture, Sampler, std::vector<std::byte>> resource_;
    std::optional<std::uint32_t> binding_;
};

/// One `@group` of one pipeline, to use in any number of draws. A shared handle that keeps its resources alive.
class BindGroup {
public:
    /// Empty: to use it is an error.
    BindGroup() = default;

    explicit operator bool() const { return state_ != nullptr; }

private:
    friend detail::GfxInternals;
    explicit BindGroup(std::shared_ptr<const detail::BindGroupState> state) : state_(std::move(state)) {}

    std::shared_ptr<const detail::BindGroupState> state_;
};

/// Compiled vertex and fragment shaders with their fixed state. A shared handle that any thread may use.
class Pipeline {
public:
    /// Empty: to use it is an error.
    Pipeline() = default;

    /// An error in the WGSL has its line and column, from 1, in Error::location.
    [[nodiscard]] static Result<Pipeline> compile(const Device& device, std::string_view source,
                                                  const PipelineOptions& options = {});

    explicit operator bool() const { return state_ != nullptr; }

    /// `bindings` are those of `@group(group)` that the entry points use, no more and no fewer.
    [[nodiscard]] Result<BindGroup> bind(const std::vector<Binding>& bindings, std::uint32_t group = 0) const;

private:
    friend detail::GfxInternals;
    explicit Pipeline(std::shared_ptr<const detail::PipelineState> state) : state_(std::move(state)) {}

    std::shared_ptr<const detail::PipelineState> state_;
};

}  // namespace lanewise::gfx
