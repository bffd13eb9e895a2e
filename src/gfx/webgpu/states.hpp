#pragma once
// What lies behind the handles of <lanewise/gfx.hpp>. Each holds a valid WebGPU object. Queued work has references of
// its own to those, so only buffers, which the runtime destroys, need their uses noted.

#include "runtime/device_state.hpp"
#include "runtime/webgpu/gpu.hpp"

#include <lanewise/gfx.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::detail {

struct TextureState {
    DeviceState& device;
    Device owner;
    std::shared_ptr<const webgpu::Owned<WGPUTexture>> texture;  ///< Shared by its parts.
    webgpu::Owned<WGPUTextureView> view;
    gfx::TextureOptions info;
    std::uint32_t first_layer = 0;
    std::uint32_t first_level = 0;
};

struct SamplerState {
    DeviceState& device;
    webgpu::Owned<WGPUSampler> handle;
};

struct PipelineState {
    DeviceState& device;
    webgpu::Owned<WGPURenderPipeline> handle;
    std::string name;
    std::size_t vertex_buffers = 0;
};

struct BindGroupState {
    std::shared_ptr<const PipelineState> pipeline;
    webgpu::Owned<WGPUBindGroup> handle;
    std::uint32_t group = 0;
    std::vector<OwnedRegion> buffers;
};

struct GfxInternals {
    /// Null for an empty handle.
    template <class Handle>
    static const auto* of(const Handle& handle) {
        return handle.state_.get();
    }
    template <class Handle, class State>
    static Handle handle_of(State state) {
        return Handle(std::make_shared<const State>(std::move(state)));
    }

    static const auto& resource(const gfx::Binding& binding) { return binding.resource_; }
    static std::optional<std::uint32_t> place(const gfx::Binding& binding) { return binding.binding_; }
    static Region region(const gfx::AnyBuffer& buffer) { return buffer.memory_.region(); }
    /// 0 where no buffer was given.
    static std::size_t element_bytes(const gfx::AnyBuffer& buffer) { return buffer.element_bytes_; }
};

}  // namespace lanewise::detail

namespace lanewise::gfx {

/// Why a handle is of no use. `subject` begins the message: "render: the depth target".
std::unexpected<Error> empty_handle(std::string_view subject);
std::unexpected<Error> on_another_device(std::string_view subject, const detail::DeviceState& found,
                                         const detail::DeviceState& wanted);

template <class Handle>
auto state_of(const Handle& handle, std::string_view subject) -> Result<decltype(detail::GfxInternals::of(handle))> {
    if (!handle) return empty_handle(subject);
    return detail::GfxInternals::of(handle);
}

template <class Handle>
auto state_on(const detail::DeviceState& device, const Handle& handle, std::string_view subject)
    -> decltype(state_of(handle, subject)) {
    const auto* state = LW_TRY(state_of(handle, subject));
    if (&state->device != &device) return on_another_device(subject, state->device, device);
    return state;
}

/// Runs `calls(webgpu::Context&)` with the lock. An error that WebGPU finds in them begins with `subject`.
Result<void> create_on(detail::DeviceState& device, std::string_view subject,
                       const std::function<void(webgpu::Context&)>& calls);

/// Makes a handle for a texture made elsewhere, such as one that a surface lends. `info` has `layers` and `levels`
/// counted. Its reference is released with the last handle.
Result<Texture> adopt_texture(const Device& device, webgpu::Owned<WGPUTexture> texture, const TextureOptions& info);

}  // namespace lanewise::gfx
